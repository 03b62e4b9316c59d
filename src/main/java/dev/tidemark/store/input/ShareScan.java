package dev.tidemark.store.input;

import dev.tidemark.row.Arrival;
import dev.tidemark.row.InputRow;
import dev.tidemark.store.BinaryRows;
import dev.tidemark.store.Transaction;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Streams one of several shares of a {@link ReadPlan}'s rows, in any order, so that they can be read side by side. */
public final class ShareScan {
    private final Transaction transaction;
    private final ReadPlan plan;
    private final Iterator<Stretch> stretches;
    private final int share;
    private final int shares;
    private SeqRanges wanted = new SeqRanges();
    private @Nullable BinaryRows rows;

    public ShareScan(Transaction transaction, ReadPlan plan, int share, int shares) {
        this.transaction = transaction;
        this.plan = plan;
        this.share = share;
        this.shares = shares;
        stretches = plan.stretches.iterator();
        transaction.execute(InputScan.SETTINGS);
    }

    /** The next row, in the shape of {@link InputRow}; null after the last. */
    public byte @Nullable [] next() {
        while (rows != null || stretches.hasNext()) {
            if (rows == null) {
                rows = open(stretches.next());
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

    private BinaryRows open(Stretch stretch) {
        wanted = stretch.seqs;
        long width = (stretch.lastSeq - stretch.firstSeq) / shares + 1;
        long first = stretch.firstSeq + share * width;
        return transaction.copyOut(plan.select() + " where _seq between " + first + " and "
                + Math.min(first + width - 1, stretch.lastSeq));
    }

    private boolean isWanted(Arrival place) {
        return wanted.contains(place.seq()) && place.isAfter(plan.after) && place.arrivedAt() <= plan.cut.until();
    }
}
