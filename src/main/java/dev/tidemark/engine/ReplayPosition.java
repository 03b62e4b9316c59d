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

/** The part of a replay's state that belongs to no key: how far it has come, and the watermark there. */
public final class ReplayPosition {
    private final WatermarkTracker tracker;
    private final long[] horizons;
    private long count;

    /** Before the first row. */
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

    /** Gives the next row, whose index is {@link #count}, its time and watermarks. */
    public void stamp(Event event) {
        tracker.stamp(event);
        count++;
    }

    /** Takes the highest time that each lookup was asked about in some rows. */
    public void raiseHorizons(long[] asked) {
        Arrays.setAll(horizons, lookup -> Math.max(horizons[lookup], asked[lookup]));
    }

    /** The count of rows so far. */
    public long count() {
        return count;
    }

    /** {@link Micros#BEGINNING} while it is unset. */
    public long watermark() {
        return tracker.watermark();
    }

    public List<SourceStatus> sources() {
        return tracker.sources();
    }

    /** For each lookup, the highest time it has asked about. A version valid only after that changed nothing so far. */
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
