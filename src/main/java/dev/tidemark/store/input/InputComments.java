package dev.tidemark.store.input;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Descriptions;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.Optional;
import java.util.stream.Stream;

/** Puts an input's descriptions into the comments of its table. */
public final class InputComments {
    private InputComments() {}

    /** Writes only those that have changed, so that a comment which someone wrote by hand stays until then. */
    public static void write(Transaction transaction, Definition before, Definition after, Input input) {
        Optional<String> about = after.descriptions().of(input.name());
        if (!about.equals(before.descriptions().of(input.name()))) {
            transaction.execute(Sql.comment("table " + Sql.table(input), Descriptions.before(about, ofTable(input))));
        }
        for (FileColumn declared : input.fileColumns()) {
            String name = declared.column().name();
            Optional<String> text = after.descriptions().of(input, name);
            Optional<String> unit = declared.unit().map(stored -> "[" + stored + "]");
            boolean hadUnit = Optional.ofNullable(before.settings().get(input.name()))
                    .filter(settings -> settings.containsKey("columns." + name + ".unit"))
                    .isPresent();
            if (!text.equals(before.descriptions().of(input, name)) || (unit.isPresent() && !hadUnit)) {
                transaction.execute(Sql.comment(
                        "column " + Sql.table(input) + "." + Sql.name(name),
                        Stream.concat(text.stream(), unit.stream()).collect(joining(" "))));
            }
        }
    }

    static String ofTable(Input input) {
        return "An append-only " + input.kind() + ". INSERT and COPY name only its declared columns.";
    }
}
