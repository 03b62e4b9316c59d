package dev.tidemark.run;

import dev.tidemark.system.Pause;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** The part of the heap that replays may fill with state. Replays that run side by side share one budget. */
final class HeapBudget {
    private static final long HEAP = Runtime.getRuntime().maxMemory();

    /** A quarter of the heap is for de-duplication keys and dimensions, and an eighth is split among the lanes. */
    static final HeapBudget OF_PROCESS = new HeapBudget(HEAP / 4, HEAP / 8);

    /** Each run also has buffers for reading and writing, which cannot spill. They take about a quarter of this. */
    private static final long HEAP_PER_RUN = 100 << 20;

    private static final Semaphore RUNS = new Semaphore((int) Math.max(1, HEAP / HEAP_PER_RUN), /* fair= */ true);

    private final long stateBytes;
    private long bufferBytes;
    private int lanes;
    private volatile long laneBytes;

    HeapBudget(long bufferBytes, long stateBytes) {
        this.bufferBytes = bufferBytes;
        this.stateBytes = stateBytes;
    }

    /** Does a run's replay as soon as the heap has room for one more. */
    static <T> T inTurn(Supplier<T> replay) {
        try {
            RUNS.acquire();
        } catch (InterruptedException interrupted) {
            throw Pause.interruption(interrupted);
        }
        try {
            return replay.get();
        } finally {
            RUNS.release();
        }
    }

    /** Counts lanes that have begun or, with a negative number, ended. The share of every other lane changes at once. */
    synchronized void addLanes(int more) {
        lanes += more;
        laneBytes = stateBytes / Math.max(1, lanes);
    }

    long laneBytes() {
        return laneBytes;
    }

    /** Reserves room for a buffer, and returns whether there was enough. */
    synchronized boolean take(long bytes) {
        boolean fits = bytes <= bufferBytes;
        bufferBytes -= fits ? bytes : 0;
        return fits;
    }

    synchronized void giveBack(long bytes) {
        bufferBytes += bytes;
    }
}
