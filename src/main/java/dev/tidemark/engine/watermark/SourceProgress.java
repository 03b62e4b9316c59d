package dev.tidemark.engine.watermark;

import dev.tidemark.definition.Micros;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import org.jspecify.annotations.Nullable;

/** One source's mark, last arrival time and lag statistics. */
final class SourceProgress {
    final int side;
    final @Nullable String name;
    long mark = Micros.BEGINNING;
    /** Its mark when it was last put in the tracker's queue. The queue is ordered by this, not by the live mark. */
    long queuedMark;

    boolean queued;
    private long rows;
    private long lastArrival;
    private long batchLowest = Micros.FOREVER;
    private double meanLag;
    private double lagSquares;

    SourceProgress(int side, @Nullable String name) {
        this.side = side;
        this.name = name;
    }

    void count(long time, long arrivedAt) {
        rows++;
        lastArrival = arrivedAt;
        double deviation = (double) (arrivedAt - time) - meanLag;
        meanLag += deviation / (double) rows;
        lagSquares += deviation * ((double) (arrivedAt - time) - meanLag);
    }

    /**
     * Updates the mark for the row just counted. After every {@code batch} rows, the mark rises to the lowest event
     * time among them, minus the delay. For example, with a batch of 3 and no delay, the times 5, 9 and 7 give the mark
     * 5.
     */
    void follow(long time, Pipeline.Watermark settings) {
        batchLowest = Math.min(batchLowest, time);
        if (settings.batch() == 1 || rows % settings.batch() == 0) {
            raise(batchLowest - settings.delay());
            batchLowest = Micros.FOREVER;
        }
    }

    void raise(long offered) {
        mark = Math.max(mark, offered);
    }

    boolean isIdle(long now, long firstArrival, long idle) {
        return now - (rows == 0 ? firstArrival : lastArrival) > idle;
    }

    SourceStatus status(String stream, boolean idle) {
        long jitter = rows == 0 ? 0 : Math.round(Math.sqrt(lagSquares / (double) rows));
        return new SourceStatus(stream, name, mark, idle, rows, Math.round(meanLag), jitter);
    }

    void save(RowWriter out) {
        out.putLong(mark);
        out.putLong(rows);
        out.putLong(lastArrival);
        out.putLong(batchLowest);
        out.putLong(Double.doubleToLongBits(meanLag));
        out.putLong(Double.doubleToLongBits(lagSquares));
    }

    void restore(RowReader in) {
        mark = in.takeLong();
        rows = in.takeLong();
        lastArrival = in.takeLong();
        batchLowest = in.takeLong();
        meanLag = Double.longBitsToDouble(in.takeLong());
        lagSquares = Double.longBitsToDouble(in.takeLong());
    }
}
