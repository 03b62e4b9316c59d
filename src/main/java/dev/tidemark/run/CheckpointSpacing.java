package dev.tidemark.run;

import dev.tidemark.store.catalog.Checkpoint;
import java.util.ArrayList;
import java.util.List;

/**
 * Where states are saved and kept. Most rewinds are short, so the gap between checkpoints is about half their
 * distance from the newest row: a rewind then replays at most half as much again as it must.
 */
final class CheckpointSpacing {
    /** Bounds the work that a crash can lose. */
    private static final long MOST_ROWS = 2_000_000;
    /** A state is saved only after enough rows to pay for it. */
    private static final long STATE_BYTES_PER_ROW = 16;

    private CheckpointSpacing() {}

    static boolean isDue(long sinceLast, long index, long total, long lastStateBytes, RunResources resources) {
        long gap = Math.min((total - index) / 2, MOST_ROWS);
        long least = Math.max(resources.checkpointRows(), Math.max(total / 100, lastStateBytes / STATE_BYTES_PER_ROW));
        return sinceLast >= Math.max(gap, least) && total - index >= least / 2;
    }

    /** Of the states that lead to a run's end, the furthest first, those that are still worth their room. */
    static List<Checkpoint> thin(List<Checkpoint> chain) {
        List<Checkpoint> kept = new ArrayList<>();
        for (int i = 0; i < chain.size(); i++) {
            long newer = kept.isEmpty() ? 0 : kept.get(kept.size() - 1).index();
            long older = i + 1 < chain.size() ? chain.get(i + 1).index() : 0;
            if (kept.isEmpty() || newer - older > (chain.get(0).index() - newer) / 2) {
                kept.add(chain.get(i));
            }
        }
        return kept;
    }
}
