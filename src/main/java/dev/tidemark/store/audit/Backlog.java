package dev.tidemark.store.audit;

import dev.tidemark.definition.Input;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Run;
import org.jspecify.annotations.Nullable;

/**
 * What the next run will see of an input that a run did not.
 *
 * @param added the rows that it has not replayed
 * @param voided the rows of its cut that have been voided since
 */
public record Backlog(String input, long added, long voided) {
    /** Takes no run for a pipeline that has none. */
    public static Backlog of(Transaction transaction, Input input, @Nullable Run run) {
        Sheet.Row row = Sheet.of(
                        transaction,
                        "select * from tidemark_store.backlog(" + Sql.literal(input.name()) + ", "
                                + (run == null ? "null" : run.id()) + ")")
                .named()
                .get(0);
        return new Backlog(input.name(), Long.parseLong(row.text("added")), Long.parseLong(row.text("voided")));
    }
}
