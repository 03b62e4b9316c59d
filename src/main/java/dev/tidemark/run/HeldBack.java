package dev.tidemark.run;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Run;
import org.jspecify.annotations.Nullable;

/**
 * Why a pipeline was not run.
 *
 * @param upstream the pipeline, among those that it reads directly or not, that was blocked or has failed
 * @param blockedRun that pipeline's run, if it was blocked
 * @param failure its failure otherwise
 */
public record HeldBack(
        String upstream, @Nullable Run blockedRun, @Nullable TidemarkException failure) {
    public String describe(String pipeline) {
        return pipeline + " is held back, because "
                + (blockedRun == null
                        ? upstream + " did not run to its end."
                        : "a check blocked run " + blockedRun.id() + " of " + upstream
                                + ". Mend the cause, or promote that run, and run again.");
    }

    /** For those who asked for the pipeline alone, and hear nothing of its upstreams. */
    public TidemarkException asFailure(String pipeline) {
        return failure == null
                ? TidemarkException.input(describe(pipeline), new Blocked())
                : TidemarkException.system(describe(pipeline) + " " + failure.getMessage(), failure);
    }

    /** Whether a failure says that a check on an upstream has held the pipeline back. */
    public static boolean isByCheck(Throwable failure) {
        return failure.getCause() instanceof Blocked;
    }

    private static final class Blocked extends RuntimeException {}
}
