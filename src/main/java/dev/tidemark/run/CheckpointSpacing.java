package dev.tidemark.run;

import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Checkpoint;
import dev.tidemark.store.catalog.Segments;
import dev.tidemark.store.catalog.StateBlocks;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides when to save a checkpoint, and which old ones to keep. Most rewinds are short, so checkpoints are densest
 * near the newest row: the gap before each is about half its distance from the end. Within the limits on the gap, a
 * rewind therefore replays at most about 50% more rows than it has to.
 *
 * <p>For example, a run of 1,000,000 rows with a small state saves checkpoints near the rows 333,000, 556,000, 704,000
 * and 802,000, and so on at shorter gaps, down to the minimum.
 */
final class CheckpointSpacing {
    /** Caps the gap on a long run, to limit the work that a crash can lose. The minimum gap takes priority over it. */
    private static final long MAX_ROWS = 2_000_000;
    /** Large states are saved less often: the gap is at least one row for every 16 bytes of the last saved state. */
    private static final long STATE_BYTES_PER_ROW = 16;

    private CheckpointSpacing() {}

    static boolean isDue(long sinceLast, long index, long total, long lastStateBytes, RunResources resources) {
        long gap = Math.min((total - index) / 2, MAX_ROWS);
        long least = Math.max(resources.checkpointRows(), Math.max(total / 100, lastStateBytes / STATE_BYTES_PER_ROW));
        return sinceLast >= Math.max(gap, least) && total - index >= least / 2;
    }

    /** For a pipeline that reads another, and so cannot choose the places of its checkpoints. */
    static boolean isWorthSaving(long rowsSinceLast, long lastStateBytes) {
        return rowsSinceLast >= lastStateBytes / STATE_BYTES_PER_ROW;
    }

    /**
     * Chooses the checkpoints to keep from a run's chain, which is given newest first. The newest is always kept.
     * Another is kept if dropping it would leave a gap of more than half the distance from the newest to the last one
     * kept.
     */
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

    /** Drops a pipeline's checkpoints, apart from those that {@link #thin} keeps of one chain. */
    static void keepSomeOf(Transaction transaction, String pipeline, List<Checkpoint> chain) {
        StateBlocks blocks = new StateBlocks(transaction);
        List<Checkpoint> kept = thin(chain);
        int heir = 0;
        for (Checkpoint checkpoint : chain) {
            if (kept.contains(checkpoint)) {
                heir = checkpoint.segmentId();
            } else {
                blocks.passOnKeys(checkpoint.segmentId(), heir);
            }
        }
        List<Checkpoint> spare = new ArrayList<>(new Segments(transaction).checkpoints(pipeline));
        spare.removeAll(kept);
        blocks.drop(spare.stream().map(Checkpoint::segmentId).toList());
    }
}
