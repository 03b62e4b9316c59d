package dev.tidemark.engine;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.lookup.ClockOffsets;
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
    private final boolean looksUpOffsets;
    private long count;

    /** Creates the position before the first row. */
    public ReplayPosition(Pipeline pipeline) {
        tracker = new WatermarkTracker(pipeline);
        horizons = new long[pipeline.lookups().size() + (pipeline.offsetLookup().isPresent() ? 2 : 0)];
        looksUpOffsets = pipeline.offsetLookup().isPresent();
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

    /** Sets the event times and watermarks of the next rows, and counts them. The first's index must equal {@link #count}. */
    public void stamp(List<Event> batch, ClockOffsets offsets) {
        ClockOffsets.Horizons reached = offsets.correct(batch);
        if (looksUpOffsets) {
            raise(horizons.length - 2, reached.asked());
            raise(horizons.length - 1, reached.missed());
        }
        for (Event event : batch) {
            tracker.stamp(event);
        }
        count += batch.size();
    }

    /** Moves the position of a pipeline that reads another. It counts the source events, not its own rows. */
    void follow(long sourceEvents, long watermark) {
        count = sourceEvents;
        tracker.follow(watermark);
    }

    /** Raises each lookup's horizon to the highest time that some more rows have asked it about. */
    public void raiseHorizons(long[] asked) {
        for (int lookup = 0; lookup < asked.length; lookup++) {
            raise(lookup, asked[lookup]);
        }
    }

    private void raise(int horizon, long time) {
        horizons[horizon] = Math.max(horizons[horizon], time);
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
     * only after the horizon cannot change the results so far, so it does not force a rewind. If
     * clock offsets are looked up, their two {@link ClockOffsets.Horizons} follow.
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
