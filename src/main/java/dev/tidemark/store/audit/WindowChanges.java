package dev.tidemark.store.audit;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.Run;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.Sql;
import java.time.Instant;

/**
 * Calls the private function behind restatements and adjustments, which is a pipeline's {@code diff} within a {@link
 * DiffScope}. It returns each {@code difference} with its {@code window_end} and {@code previous_status}.
 */
final class WindowChanges {
    private WindowChanges() {}

    /** A pipeline's name may be too long to be part of another, so the function is named by its hash. */
    static String function(String pipeline) {
        return "tidemark_out.window_changes_" + Sha256.hex(pipeline).substring(0, 16);
    }

    /** The windows of a period that differ between two runs. The runs and the bounds are SQL. */
    static String inPeriod(
            String pipeline, String oldRun, String newRun, String after, String by, DiffScope.CauseSearch search) {
        return call(pipeline, oldRun, newRun, new DiffScope(/* windowsOnly= */ true, after, by, "null", search.sql()));
    }

    /**
     * The windows that a run restates when it takes the place of another. A period can be closed beyond the old
     * watermark, and whatever changes in it counts too.
     */
    static String restated(Run previous, Run run, String closedThrough, DiffScope.CauseSearch search) {
        Instant watermark = previous.watermark();
        String behind = "greatest('-infinity', " + (watermark == null ? "null" : Sql.time(Micros.of(watermark))) + ", "
                + closedThrough + ")";
        return call(
                run.pipeline(),
                String.valueOf(previous.id()),
                String.valueOf(run.id()),
                new DiffScope(/* windowsOnly= */ true, "'-infinity'", "'infinity'", behind, search.sql()));
    }

    /** SQL for the time of a pipeline's last close, which is NULL if it has none. */
    static String closedThrough(String pipeline) {
        return "(select max(ends_by) from tidemark_store.periods where pipeline = " + Sql.literal(pipeline) + ")";
    }

    private static String call(String pipeline, String oldRun, String newRun, DiffScope scope) {
        return function(pipeline) + "(" + oldRun + ", " + newRun + ", " + scope.arguments() + ")";
    }
}
