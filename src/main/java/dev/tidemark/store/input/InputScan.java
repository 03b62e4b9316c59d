package dev.tidemark.store.input;

import dev.tidemark.row.InputRow;
import dev.tidemark.store.Database;
import dev.tidemark.store.Sql;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Streams the rows of a {@link ReadPlan} in arrival order, in the format of {@link InputRow}.
 *
 * <p>A range that was stored in arrival order is read without ORDER BY. PostgreSQL returns such rows nearly, but not
 * quite, in {@code _seq} order, because a short row may have filled a gap on an earlier page. The ledger says which
 * {@code _seq} is next, so a row that comes early is buffered: given 1, 4, 2, 3, the scan holds 4 until it has returned
 * 3. If the buffer outgrows 16 MB, the rest of the range is read again with ORDER BY.
 */
public final class InputScan implements AutoCloseable {
    private static final long MAX_BYTES_WAITING = 16 << 20;
    private static final int BYTES_PER_WAITING_ROW = 96;

    static final String SETTINGS =
            "set local jit = off; set local synchronize_seqscans = off; set local max_parallel_workers_per_gather = 0;"
                    + " set local row_security = off";

    private final Database database;
    private final ReadPlan plan;
    private final UnaryOperator<byte[]> redacted;
    private final Iterator<LedgerRange> ledgerRanges;
    private @Nullable Query query;

    public InputScan(Database database, ReadPlan plan) {
        this(database, plan, Redaction.NONE);
    }

    public InputScan(Database database, ReadPlan plan, Redaction redaction) {
        redacted = redaction.of(plan.input);
        this.database = database;
        this.plan = plan;
        this.ledgerRanges = plan.ledgerRanges.iterator();
    }

    /** The next row in arrival order; null after the last. */
    public byte @Nullable [] next() {
        while (query != null || ledgerRanges.hasNext()) {
            if (query == null) {
                LedgerRange ledgerRange = ledgerRanges.next();
                query = new Query(ledgerRange, ledgerRange.firstSeq, !ledgerRange.inOrder, 0);
            }
            Query current = query;
            byte[] row = current.sorted ? current.nextSorted() : current.nextInTurn();
            if (row != null) {
                current.given++;
                return redacted.apply(row);
            }
            close();
            if (current.waitingBytes > MAX_BYTES_WAITING) {
                query = new Query(current.ledgerRange, current.expected, /* sorted= */ true, current.given);
            } else if (!current.ledgerRange.clipped && current.given != current.ledgerRange.rows) {
                throw plan.tampered(current.ledgerRange.rows, current.given);
            }
        }
        return null;
    }

    public void forEach(Consumer<byte[]> visitor) {
        for (byte[] row = next(); row != null; row = next()) {
            visitor.accept(row);
        }
    }

    @Override
    public void close() {
        if (query != null) {
            query.rows.close();
            query = null;
        }
    }

    private final class Query {
        final LedgerRange ledgerRange;
        final boolean sorted;
        final QueryRows rows;
        final Map<Long, byte[]> waiting = new HashMap<>();
        long waitingBytes;
        long expected;
        long given;

        Query(LedgerRange ledgerRange, long fromSeq, boolean sorted, long given) {
            this.ledgerRange = ledgerRange;
            this.sorted = sorted;
            this.given = given;
            expected = ledgerRange.seqs.ceiling(fromSeq);
            rows = QueryRows.of(
                    database,
                    !sorted && plan.canReadWholeTable(ledgerRange) ? plan.wholeTable() : "(" + sql(fromSeq) + ")");
        }

        private String sql(long fromSeq) {
            String select = plan.select() + " where _seq between " + fromSeq + " and " + ledgerRange.lastSeq;
            if (!sorted) {
                return select;
            }
            return select + " and _arrived_at between " + Sql.time(ledgerRange.firstArrival) + " and "
                    + Sql.time(Math.min(ledgerRange.last.arrivedAt(), plan.cut.until()))
                    + " and (_arrived_at, _seq) > ("
                    + Sql.time(plan.after.arrivedAt()) + ", " + plan.after.seq() + ") order by _arrived_at, _seq";
        }

        byte @Nullable [] nextSorted() {
            byte[] row = rows.next();
            while (row != null && !ledgerRange.seqs.contains(InputRow.seq(row))) {
                row = rows.next();
            }
            return row;
        }

        /**
         * Returns the row with the next {@code _seq}. Returns null at the end, or when the buffer is over its limit.
         */
        byte @Nullable [] nextInTurn() {
            byte[] row = waiting.isEmpty() ? null : waiting.remove(expected);
            waitingBytes -= row == null ? 0 : row.length + BYTES_PER_WAITING_ROW;
            while (row == null || InputRow.seq(row) != expected) {
                if (row != null && ledgerRange.seqs.contains(InputRow.seq(row))) {
                    waiting.put(InputRow.seq(row), row);
                    waitingBytes += row.length + BYTES_PER_WAITING_ROW;
                }
                row = waitingBytes > MAX_BYTES_WAITING ? null : rows.next();
                if (row == null) {
                    return null;
                }
            }
            expected = ledgerRange.seqs.ceiling(expected + 1);
            return row;
        }
    }
}
