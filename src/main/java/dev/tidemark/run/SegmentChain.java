package dev.tidemark.run;

import dev.tidemark.engine.Replay;
import dev.tidemark.model.Run;
import dev.tidemark.model.Totals;
import dev.tidemark.row.Arrival;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.StateBlocks;
import org.jspecify.annotations.Nullable;

/** The segments of one attempt at a run: those that it shares with an earlier run, and those that it writes. */
final class SegmentChain {
    private final Database database;
    private final Run run;
    private final SegmentWriter writer;
    private final Totals totals = new Totals();
    private @Nullable Checkpoint last;
    private int openId;
    private long stateBytes;

    SegmentChain(Database database, Run run, SegmentWriter writer) {
        this.database = database;
        this.run = run;
        this.writer = writer;
    }

    /** Restores the checkpoint, if there is one, and opens the first segment after it. */
    void begin(Replay replay, @Nullable Checkpoint from, boolean hasKeys) {
        last = from;
        if (from != null) {
            database.inSnapshot(transaction -> {
                StateBlocks blocks = new StateBlocks(transaction);
                blocks.readState(from.segmentId(), replay::restore);
                from.confirm(replay.position());
                if (!hasKeys) {
                    blocks.readKeys(
                            from.segmentId(), run.pipeline(), replay.position().watermark(), replay::restoreKeys);
                }
                totals.add(new Segments(transaction).totalsThrough(from.segmentId()));
            });
        }
        openId = writer.open(from == null ? null : from.segmentId());
    }

    /** Saves the state, seals the open segment and opens the next. */
    void checkpoint(Replay replay, Arrival lastRow, @Nullable Integer upstreamSegmentId, boolean isLast) {
        stateBytes = writer.writeState(replay::save);
        totals.add(writer.flush());
        Checkpoint end = new Checkpoint(
                openId, replay.position().count(), lastRow, replay.position().horizons(), run.cut(), upstreamSegmentId);
        database.run(transaction -> new Segments(transaction).seal(run.id(), end, totals));
        last = end;
        if (!isLast) {
            writer.summarize();
        }
        openId = writer.open(openId);
    }

    /** The checkpoint at which the open segment began, if any. */
    @Nullable
    Checkpoint last() {
        return last;
    }

    int openId() {
        return openId;
    }

    /** The size of the state that was saved last. */
    long stateBytes() {
        return stateBytes;
    }

    /** The totals of the sealed segments. */
    Totals totals() {
        return totals;
    }

    /** Waits until the open segment is stored, and adds it to the totals. */
    void end() {
        totals.add(writer.flush());
    }
}
