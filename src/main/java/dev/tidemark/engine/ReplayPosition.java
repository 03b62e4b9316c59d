package dev.tidemark.engine;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.engine.watermark.WatermarkTracker;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.List;

/**
 * How far a replay has got: the number of rows replayed, the watermark with each source's progress, and the lookups'
 * {@link #horizons}. This is the part of a checkpoint that does not belong to any key.
 */
public final class ReplayPosition {
    private final WatermarkTracker tracker;
    private final long[] horizons;
    private long count;

    /** Creates the position before the first row. */
    public ReplayPosition(Pipeline pipeline) {
        tracker = new WatermarkTracker(pipeline);
        horizons = new long[pipeline.lookups().size()];
        Arrays.fill(horizons, Micros.BEGINNING);
    }

    /** Reads what {@link #save} gave. */
    public static ReplayPosition restore(Pipeline pipeline, byte[] record) {
        ReplayPosition position = new ReplayPosition(pipeline);
        RowReader in = new RowReader(record, 0);
        position.count = in.takeLong();
        Arrays.setAll(position.horizons, lookup -> in.takeLong());
        position.tracker.restore(in);
        return position;
    }

    /** Sets the event time and watermarks of the next row, and counts it. Its index must equal {@link #count}. */
    public void stamp(Event event) {
        tracker.stamp(event);
        count++;
    }

    /** Moves the position of a pipeline that reads another. It counts the source events, not its own rows. */
    void follow(long sourceEvents, long watermark) {
        count = sourceEvents;
        tracker.follow(watermark);
    }

    /** Raises each lookup's horizon to the highest time that some more rows have asked it about. */
    public void raiseHorizons(long[] asked) {
        Arrays.setAll(horizons, lookup -> Math.max(horizons[lookup], asked[lookup]));
    }

    /** The count of rows so far. */
    public long count() {
        return count;
    }

    /** The current watermark, or {@link Micros#BEGINNING} if there is none yet. */
    public long watermark() {
        return tracker.watermark();
    }

    public List<SourceStatus> sources() {
        return tracker.sources();
    }

    /**
     * Each lookup's horizon: the highest time that any row has asked it about. A new dimension version that is valid
     * only after the horizon cannot change the results so far, so it does not force a rewind.
     */
    public List<Long> horizons() {
        return Arrays.stream(horizons).boxed().toList();
    }

    public byte[] save() {
        RowWriter out = RowWriter.exact(256);
        out.putLong(count);
        horizons().forEach(out::putLong);
        tracker.save(out);
        return out.toBytes();
    }
}
