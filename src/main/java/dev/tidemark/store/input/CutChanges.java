package dev.tidemark.store.input;

import static dev.tidemark.store.generated.Tables.LEDGER;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.model.Cut;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** What one input has in one of two cuts and not in the other. */
public final class CutChanges {
    /** Held within the times that can be replayed; {@link ReadPlan} refuses the others. */
    private static final Field<Instant> FIRST_ARRIVAL = DSL.field(
            "greatest(least(first_arrival, timestamptz '10000-01-02 00:00Z'), timestamptz '0001-12-31 00:00Z BC')",
            LEDGER.FIRST_ARRIVAL.getDataType());

    private final Transaction transaction;
    private final Input input;
    private final Condition added;
    private final Condition removed;

    public CutChanges(Transaction transaction, Input input, Cut before, Cut after) {
        this.transaction = transaction;
        this.input = input;
        added = LEDGER.INPUT.eq(input.name()).and(Cuts.holdsEntry(after)).andNot(Cuts.holdsEntry(before));
        removed = LEDGER.INPUT.eq(input.name()).and(Cuts.holdsEntry(before)).andNot(Cuts.holdsEntry(after));
    }

    /**
     * The first of some changed rows.
     *
     * @param arrival no such row comes before this
     * @param loadId the load that holds it, if a load does
     */
    public record First(Arrival arrival, @Nullable Long loadId) {}

    public Optional<First> firstAdded() {
        return first(added);
    }

    public Optional<First> firstRemoved() {
        return first(removed);
    }

    private Optional<First> first(Condition entries) {
        return transaction
                .sql()
                .select(FIRST_ARRIVAL, LEDGER.FIRST_SEQ, LEDGER.LOAD_ID)
                .from(LEDGER)
                .where(entries)
                .orderBy(LEDGER.FIRST_ARRIVAL, LEDGER.FIRST_SEQ)
                .limit(1)
                .fetchOptional(row -> new First(new Arrival(Micros.of(row.value1()), row.value2()), row.value3()));
    }

    /**
     * The earliest times from which a dimension's changed rows are valid; {@link Micros#FOREVER} where there are none.
     *
     * @param known of the rows that may change a value that a lookup found
     * @param any of all the rows, including those of keys that are new
     */
    public record Validity(long known, long any) {}

    public Validity validity() {
        Dimension dimension = (Dimension) input;
        Column from = dimension.validFrom();
        String query = String.format(
                """
                with changed as (
                    select *, _seq <@ %2$s as _removed from %1$s
                    where _seq >= (select lower(%4$s)) and _seq <@ (select %4$s))
                select (select min(%5$s) from changed where _removed),
                       (select min(%5$s) from changed where (%6$s) in (select %6$s from %1$s where not _seq <@ %3$s)),
                       (select min(%5$s) from changed)""",
                Sql.table(input),
                seqs(removed),
                seqs(added),
                seqs(added.or(removed)),
                from == null ? "timestamptz '-infinity'" : Sql.name(from.name()),
                Sql.names(dimension.key()));
        List<Long> times = new ArrayList<>();
        transaction.copyOut(query).forEach(row -> {
            for (int i = 0; i < 3; i++) {
                RowReader field = RowReader.atField(row, i);
                times.add(
                        field.isNull()
                                ? Micros.FOREVER
                                : field.readInstant(from == null ? Type.TIMESTAMP : from.type(), dimension.zone()));
            }
        });
        return new Validity(Math.min(times.get(0), times.get(1)), times.get(2));
    }

    private String seqs(Condition entries) {
        var union = DSL.select(DSL.field("coalesce(range_agg(seqs), '{}')"))
                .from(LEDGER)
                .where(entries);
        return "(" + transaction.sql().renderInlined(union) + ")";
    }
}
