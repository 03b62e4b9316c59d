package dev.tidemark.run;

import dev.tidemark.engine.Replay;
import dev.tidemark.engine.ReplayPosition;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.ChannelFigures;
import dev.tidemark.model.Totals;
import java.util.List;
import java.util.function.IntConsumer;

/** Where the rows of a local replay come from: stored streams, or an upstream's feed. Each has its own checkpoints. */
interface Intake extends AutoCloseable {
    /** An estimate of the rows that it will give. */
    long rowsLeft();

    /** An estimate of the keys or ids that the replay will have to remember. */
    long rowsToRemember();

    /**
     * Gives a restored replay all the rows, and takes the checkpoints among them.
     *
     * @param pace is told the size of each batch, before the replay gets it
     */
    void pour(Replay replay, SegmentChain chain, IntConsumer pace);

    /** Checks and completes the totals of the whole run, and says where the sources stand. */
    List<SourceStatus> conclude(ReplayPosition position, Totals totals);

    ChannelFigures figures();

    @Override
    void close();
}
