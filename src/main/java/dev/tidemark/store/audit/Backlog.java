package dev.tidemark.store.audit;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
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
        long cut = run == null ? 0 : run.cut().id();
        long until = run == null ? Micros.FOREVER : run.cut().until();
        String beyond = until == Micros.FOREVER
                ? "0"
                : "(select count(*) from " + Sql.table(input) + " where _arrived_at > " + Sql.time(until)
                        + " and _seq <@ (select range_agg(island) from entries, unnest(seqs) as island"
                        + " where seen and not voided))";
        Sheet.Row row = Sheet.of(
                        transaction,
                        "with entries as (select row_count, seqs, (e.cut_id <= " + cut + ") is true as seen,"
                                + " v.load_id is not null as voided from tidemark_store.ledger as e"
                                + " left join tidemark_store.voids as v using (load_id) where input = "
                                + Sql.literal(input.name()) + " and (v.cut_id <= " + cut + ") is not true)"
                                + " select coalesce(sum(row_count) filter (where not seen and not voided), 0) + "
                                + beyond
                                + " as added, coalesce(sum(row_count) filter (where seen and voided), 0) as voided"
                                + " from entries")
                .named()
                .get(0);
        return new Backlog(input.name(), Long.parseLong(row.text("added")), Long.parseLong(row.text("voided")));
    }
}
