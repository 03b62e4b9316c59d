package dev.tidemark.store.input;

import static dev.tidemark.store.generated.Tables.LEDGER;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Cut;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.InputRow;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Plans the queries that read one input's rows of a cut in arrival order. Sorting a whole table is expensive, so the
 * plan uses the ledger to find the parts that are already stored in that order, and sorts only the others.
 *
 * <p>For example, three large loads have arrival times 09:00-10:00, 10:05-11:00 and 10:30-12:00, and each is in order
 * in itself. The first becomes a {@link LedgerRange} that is read without ORDER BY. The other two overlap, so they are
 * merged into a second range, which PostgreSQL sorts.
 */
public final class ReadPlan {
    private static final Field<Long[]> SEQ_BOUNDS = DSL.field(
            "case when row_count <= last_seq - first_seq then"
                    + " array(select unnest(array[lower(r), upper(r) - 1]) from unnest(seqs) as r) end",
            Long[].class);

    final Input input;
    final Cut cut;
    final Arrival after;
    final List<LedgerRange> ledgerRanges = new ArrayList<>();

    /** The rows of the input in any cut or none. A plan that starts after a checkpoint does not take the time to count them. */
    private final long storedRows;

    /** Plans to read the rows that come after the position {@code after} in arrival order. */
    public ReadPlan(Transaction transaction, Input input, Cut cut, Arrival after) {
        this.input = input;
        this.cut = cut;
        this.after = after;
        refuseUnreplayable(transaction);
        var entries = transaction
                .sql()
                .select(
                        LEDGER.ROW_COUNT,
                        LEDGER.FIRST_SEQ,
                        LEDGER.LAST_SEQ,
                        LEDGER.FIRST_ARRIVAL,
                        LEDGER.LAST_ARRIVAL,
                        LEDGER.IN_ORDER,
                        SEQ_BOUNDS)
                .from(LEDGER)
                .where(LEDGER.INPUT.eq(input.name()), Cuts.holdsEntry(cut), isWanted())
                .orderBy(LEDGER.FIRST_ARRIVAL, LEDGER.FIRST_SEQ)
                .fetchSize(10_000);
        LedgerRange overlapping = null;
        try (var cursor = entries.fetchLazy()) {
            for (var row : cursor) {
                LedgerRange entry = new LedgerRange(
                        row.value1(),
                        row.value2(),
                        row.value3(),
                        Micros.of(row.value4()),
                        Micros.of(row.value5()),
                        row.value6());
                clip(entry, row.value7() == null ? new Long[] {entry.firstSeq, entry.lastSeq} : row.value7());
                if (overlapping != null && overlapping.overlaps(entry)) {
                    overlapping.absorb(entry);
                } else {
                    append(overlapping);
                    overlapping = entry;
                }
            }
        }
        append(overlapping);
        storedRows = after.equals(Arrival.START)
                ? transaction
                        .sql()
                        .select(DSL.sum(LEDGER.ROW_COUNT))
                        .from(LEDGER)
                        .where(LEDGER.INPUT.eq(input.name()))
                        .fetchOptional(0, Long.class)
                        .orElse(0L)
                : Long.MAX_VALUE;
    }

    /** Whether so few other rows are stored that it is quicker to read them too than to have PostgreSQL test each row. */
    boolean canReadWholeTable(LedgerRange range) {
        // COPY cannot name a generated column, which _arrived_at is if the input has an arrival of its own.
        return input.arrival() == null && range.rows >= storedRows - storedRows / 8;
    }

    /** The table with the columns of {@link #select}, for COPY. */
    String wholeTable() {
        return Sql.table(input) + " (" + Sql.names(input.columns()) + ", _arrived_at, _seq)";
    }

    /**
     * Refuses a cut that has an arrival time outside the years 1 to 9999. Such a row cannot be inserted now, but an
     * older version may have stored one, or a logical replication subscription may deliver one.
     */
    private void refuseUnreplayable(Transaction transaction) {
        transaction
                .sql()
                .select(DSL.min(
                        LEDGER.ENTRY_ID.plus(0))) // the sum keeps the planner from searching the whole primary key
                .from(LEDGER)
                .where(LEDGER.INPUT.eq(input.name()), Cuts.holdsEntry(cut), isWanted())
                .andNot(DSL.condition("tidemark_store.is_replayable(first_arrival, last_arrival)"))
                .fetchOptional(0, Long.class)
                .ifPresent(id -> {
                    throw TidemarkException.input("Insert " + id + " stored a row of " + input.name()
                            + " whose _arrived_at is not in the years 1 to 9999. Leave that statement's rows out with"
                            + " 'tidemark void --insert " + id + "', and insert the good ones again.");
                });
    }

    private Condition isWanted() {
        Condition arrived = cut.until() == Micros.FOREVER
                ? DSL.noCondition()
                : LEDGER.FIRST_ARRIVAL.le(Micros.toInstant(cut.until()));
        return after.equals(Arrival.START)
                ? arrived
                : arrived.and(DSL.row(LEDGER.LAST_ARRIVAL, LEDGER.LAST_SEQ)
                        .gt(Micros.toInstant(after.arrivedAt()), after.seq()));
    }

    /**
     * Fills in an entry's {@code _seq} ranges and row count, trimmed to the rows that the plan wants. An in-order entry
     * that contains the row {@code after} is trimmed exactly. Any other entry that straddles the plan's start or end is
     * marked as clipped, and its unwanted rows are filtered out when it is read.
     *
     * @param bounds the first and last {@code _seq} of each of the entry's ranges, in pairs
     */
    private void clip(LedgerRange entry, Long[] bounds) {
        boolean straddlesStart = !new Arrival(entry.firstArrival, entry.firstSeq).isAfter(after);
        if (straddlesStart && entry.inOrder && holds(bounds, after.seq())) {
            entry.firstSeq = after.seq() + 1;
            entry.firstArrival = after.arrivedAt();
        } else if (straddlesStart) {
            entry.clipped = true;
        }
        entry.clipped |= entry.last.arrivedAt() > cut.until();
        entry.inOrder &= !entry.clipped;
        entry.rows = 0;
        for (int i = 0; i < bounds.length; i += 2) {
            long first = Math.max(bounds[i], entry.firstSeq);
            if (first <= bounds[i + 1]) {
                entry.seqs.add(first, bounds[i + 1]);
                entry.rows += bounds[i + 1] - first + 1;
            }
        }
    }

    private static boolean holds(Long[] bounds, long seq) {
        return IntStream.range(0, bounds.length / 2).anyMatch(i -> bounds[2 * i] <= seq && seq <= bounds[2 * i + 1]);
    }

    private void append(@Nullable LedgerRange next) {
        if (next == null || next.rows == 0) {
            return;
        }
        if (!ledgerRanges.isEmpty() && ledgerRanges.get(ledgerRanges.size() - 1).goesWellWith(next)) {
            ledgerRanges.get(ledgerRanges.size() - 1).absorb(next);
        } else {
            ledgerRanges.add(next);
        }
    }

    /**
     * Visits the cut's rows as the table holds them now, in any order. Unlike a normal scan, it does not rely on the
     * ledger's counts or arrival times, so it also works on a table that was edited. The plan must start at the first
     * row.
     */
    public void forEachStored(Transaction transaction, Consumer<byte[]> visitor) {
        SeqRanges wanted = new SeqRanges();
        ledgerRanges.forEach(ledgerRange -> wanted.addAll(ledgerRange.seqs));
        transaction.copyOut(select()).forEach(row -> {
            if (wanted.contains(InputRow.seq(row)) && InputRow.arrivedAt(row) <= cut.until()) {
                visitor.accept(row);
            }
        });
    }

    String select() {
        return "select " + Sql.names(input.columns()) + ", _arrived_at, _seq from " + Sql.table(input);
    }

    /** Fails if the number of rows read differs from the ledger's. A plan with a clipped range cannot be checked. */
    public void confirm(long found) {
        if (found != rows() && ledgerRanges.stream().noneMatch(ledgerRange -> ledgerRange.clipped)) {
            throw tampered(rows(), found);
        }
    }

    TidemarkException tampered(long recorded, long found) {
        return TidemarkException.system(
                "tidemark_in." + input.name() + " does not hold the rows that were stored in it: "
                        + Words.number(found) + " were read where the ledger has " + Words.number(recorded)
                        + ". It was changed with its triggers off; restore it from a backup.");
    }

    /** The number of rows to read. It is only an upper bound if the plan starts or ends inside a ledger entry. */
    public long rows() {
        return ledgerRanges.stream().mapToLong(ledgerRange -> ledgerRange.rows).sum();
    }
}
