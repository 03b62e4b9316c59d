package dev.tidemark.store.input;

import dev.tidemark.row.Arrival;
import dev.tidemark.row.InputRow;
import dev.tidemark.store.BinaryRows;
import dev.tidemark.store.Transaction;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Streams one slice of a {@link ReadPlan}'s rows, in no particular order, so that several readers can work in parallel.
 * The {@code _seq} span of each ledger range is split into {@code shares} equal parts, of which this scan reads part
 * number {@code share}, counted from 0.
 */
public final class ShareScan {
    private final Transaction transaction;
    private final ReadPlan plan;
    private final Iterator<LedgerRange> ledgerRanges;
    private final int share;
    private final int shares;
    private SeqRanges wanted = new SeqRanges();
    private @Nullable BinaryRows rows;

    public ShareScan(Transaction transaction, ReadPlan plan, int share, int shares) {
        this.transaction = transaction;
        this.plan = plan;
        this.share = share;
        this.shares = shares;
        ledgerRanges = plan.ledgerRanges.iterator();
        transaction.execute(InputScan.SETTINGS);
    }

    /** The next row, in the shape of {@link InputRow}; null after the last. */
    public byte @Nullable [] next() {
        while (rows != null || ledgerRanges.hasNext()) {
            if (rows == null) {
                rows = open(ledgerRanges.next());
            }
            byte[] row = rows.next();
            if (row == null) {
                rows = null;
            } else if (isWanted(InputRow.arrival(row))) {
                return row;
            }
        }
        return null;
    }

    private BinaryRows open(LedgerRange ledgerRange) {
        wanted = ledgerRange.seqs;
        long width = (ledgerRange.lastSeq - ledgerRange.firstSeq) / shares + 1;
        long first = ledgerRange.firstSeq + share * width;
        return transaction.copyOut(plan.select() + " where _seq between " + first + " and "
                + Math.min(first + width - 1, ledgerRange.lastSeq));
    }

    private boolean isWanted(Arrival place) {
        return wanted.contains(place.seq()) && place.isAfter(plan.after) && place.arrivedAt() <= plan.cut.until();
    }
}
