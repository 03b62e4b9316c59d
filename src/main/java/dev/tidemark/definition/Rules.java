package dev.tidemark.definition;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The expressions that a pipeline evaluates for its rows: {@code derive}, {@code where} and {@code require}, and those
 * of its operator.
 *
 * @param joinWhere the condition on the rows of a join's second stream
 * @param aggregated the expressions inside aggregates. They are evaluated last, and only for the rows that pass.
 */
public record Rules(
        List<Derived> derive,
        @Nullable Expression where,
        List<Required> require,
        @Nullable Expression joinWhere,
        List<Derived> aggregated) {
    public static final Rules NONE = new Rules(List.of(), null, List.of());

    public record Derived(Column column, Expression expression) {}

    public record Required(String name, Expression expression) {}

    public Rules(List<Derived> derive, @Nullable Expression where, List<Required> require) {
        this(derive, where, require, null, List.of());
    }

    public Rules withOperators(@Nullable Expression ofJoin, List<Derived> inAggregates) {
        return new Rules(derive, where, require, ofJoin, inAggregates);
    }

    /** Every expression, in the order that they are evaluated. */
    public List<Expression> all() {
        return Stream.of(
                        derive.stream().map(Derived::expression),
                        Stream.ofNullable(where),
                        require.stream().map(Required::expression),
                        Stream.ofNullable(joinWhere),
                        aggregated.stream().map(Derived::expression))
                .flatMap(Function.identity())
                .toList();
    }

    /** Every column that an expression computes, in position order. */
    public List<Derived> computed() {
        return Stream.concat(derive.stream(), aggregated.stream()).toList();
    }

    /** The SQL of every expression. Two releases may compile the same text to different SQL. */
    public List<String> sortedSql() {
        return all().stream().map(Expression::sql).sorted().toList();
    }
}
