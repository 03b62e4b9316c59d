package dev.tidemark.engine;

import dev.tidemark.engine.event.Results;
import java.util.function.IntConsumer;

/**
 * The parallel workers of a replay. A lane is like a Flink subtask: lane i handles the i-th slice of each batch in the
 * stateless steps, and the i-th partition of the keys in the operator.
 */
public interface Lanes {
    int count();

    /** Where a lane puts its results. One thread uses it at a time. */
    Results results(int lane);

    /** Does a task once for each lane, in any order or at the same time, and returns when all are done. */
    void each(IntConsumer task);
}
