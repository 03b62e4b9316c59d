package dev.tidemark.definition;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pipeline's {@code derive}, {@code where} and {@code require}. */
public record Rules(List<Derived> derive, @Nullable Expression where, List<Required> require) {
    public record Derived(Column column, Expression expression) {}

    public record Required(String name, Expression expression) {}

    /** Every expression, in the order that they are evaluated. */
    public List<Expression> all() {
        List<Expression> all = new ArrayList<>();
        derive.forEach(derived -> all.add(derived.expression()));
        if (where != null) {
            all.add(where);
        }
        require.forEach(required -> all.add(required.expression()));
        return all;
    }

    /** The SQL of every expression. Two releases may compile the same text to different SQL. */
    public List<String> sortedSql() {
        return all().stream().map(Expression::sql).sorted().toList();
    }
}
