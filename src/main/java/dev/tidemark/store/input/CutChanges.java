package dev.tidemark.store.input;

import static dev.tidemark.store.generated.Tables.LEDGER;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.lookup.Restatement;
import dev.tidemark.model.Cut;
import dev.tidemark.plan.Plan;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Compares two cuts of one input, to find the earliest rows that were added or removed between them. */
public final class CutChanges {
    /**
     * An entry's first arrival time, clamped to just outside the years 1 to 9999 so that it is always finite.
     * {@link ReadPlan} refuses entries outside those years.
     */
    private static final Field<Instant> FIRST_ARRIVAL = DSL.field(
            "greatest(least(first_arrival, timestamptz '10000-01-02 00:00Z'), timestamptz '0001-12-31 00:00Z BC')",
            LEDGER.FIRST_ARRIVAL.getDataType());

    private final Transaction transaction;
    private final Input input;
    private final Condition added;
    private final Condition removed;
    private final Condition held;
    private final Condition wasHeld;

    public CutChanges(Transaction transaction, Input input, Cut before, Cut after) {
        this.transaction = transaction;
        this.input = input;
        held = LEDGER.INPUT.eq(input.name()).and(Cuts.holdsEntry(after));
        wasHeld = LEDGER.INPUT.eq(input.name()).and(Cuts.holdsEntry(before));
        added = LEDGER.INPUT.eq(input.name()).and(Cuts.holdsEntryAlone(after, before));
        removed = LEDGER.INPUT.eq(input.name()).and(Cuts.holdsEntryAlone(before, after));
    }

    /**
     * Where the added or removed rows begin in arrival order.
     *
     * @param arrival a lower bound: none of those rows comes before it
     * @param loadId the load of the earliest ledger entry, or null if that entry is not part of a load
     */
    public record First(Arrival arrival, @Nullable Long loadId) {}

    public boolean isEmpty() {
        return firstAdded().isEmpty() && firstRemoved().isEmpty();
    }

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

    /** Compares what a lookup with a corrected history finds before and after. No row may have been removed. */
    public Restatement restatement(Plan plan, Lookup lookup, Redaction redaction, Scratch scratch) {
        SeqRanges newRows = SeqRanges.read(transaction, seqs(added));
        UnaryOperator<byte[]> redacted = redaction.of(input);
        String query = String.format(
                """
                select %2$s, _arrived_at, _seq from %1$s
                where _seq <@ %3$s and (%4$s) in (select %4$s from %1$s where _seq <@ %5$s)
                order by _arrived_at, _seq""",
                Sql.table(input), Sql.names(input.columns()), seqs(held), Sql.key(lookup.dimension()), seqs(added));
        // The planner cannot tell how many rows are new, and might search them once for each old one.
        transaction.execute("set local enable_nestloop = off; set local jit = off");
        Restatement found = Restatement.of(
                plan,
                lookup,
                (dimension, visitor) -> transaction.copyOut(query).forEach(row -> visitor.accept(redacted.apply(row))),
                newRows::contains,
                scratch);
        transaction.execute("set local enable_nestloop to default");
        return found;
    }

    /**
     * A cautious estimate for any lookup, from the {@code valid_from} of a dimension's added and removed rows. Only rows
     * of new keys are taken to leave alone what was found before.
     */
    public Restatement earliestChange() {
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
                Sql.key(dimension));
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
        return new Restatement(Math.min(times.get(0), times.get(1)), times.get(2));
    }

    /**
     * For a lookup in a stream: the earliest time of a row that is a version in only one of the cuts. Only the first
     * row of an id is a version, so a row that comes or goes can also change that for another.
     */
    public Restatement earliestChangedVersion(EventStream stream) {
        String query = String.format(
                """
                with changed as (select * from %1$s where _seq >= (select lower(%2$s)) and _seq <@ (select %2$s)),
                related as (select %3$s as _time, %4$s as _id, _arrived_at, _seq,
                                   _seq <@ (select %5$s) as _before, _seq <@ (select %6$s) as _after
                            from (select * from changed union select * from %1$s where %7$s) as _row)
                select min(_time)
                from (select _time,
                             _before and row_number() over (partition by _id, _before order by _arrived_at, _seq) = 1 as was,
                             _after and row_number() over (partition by _id, _after order by _arrived_at, _seq) = 1 as is_now,
                             _id is null and _before <> _after as stands_alone
                      from related) as versions
                where was <> is_now or stands_alone""",
                Sql.table(stream),
                seqs(added.or(removed)),
                Sql.name(stream.time().name()),
                stream.id() == null ? "null::text" : Sql.name(stream.id().name()),
                seqs(wasHeld),
                seqs(held),
                stream.id() == null
                        ? "false"
                        : "%1$s in (select %1$s from changed)"
                                .formatted(Sql.name(stream.id().name())));
        List<byte[]> rows = new ArrayList<>();
        transaction.copyOut(query).forEach(rows::add);
        RowReader earliest = RowReader.atField(rows.get(0), 0);
        long time = earliest.isNull()
                ? Micros.FOREVER
                : earliest.readInstant(stream.time().type(), stream.zone());
        return new Restatement(time, time);
    }

    private String seqs(Condition entries) {
        var union = DSL.select(DSL.field("coalesce(range_agg(seqs), '{}')"))
                .from(LEDGER)
                .where(entries);
        return "(" + transaction.sql().renderInlined(union) + ")";
    }
}
