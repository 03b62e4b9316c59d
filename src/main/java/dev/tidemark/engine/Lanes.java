package dev.tidemark.engine;

import dev.tidemark.engine.event.Results;
import java.util.function.IntConsumer;

/** The parallel parts of a replay. Slices of a batch and partitions of the keys are both dealt out by lane. */
public interface Lanes {
    int count();

    /** Where a lane puts its results. One thread uses it at a time. */
    Results results(int lane);

    /** Does a task once for each lane, in any order or at the same time, and returns when all are done. */
    void each(IntConsumer task);
}
