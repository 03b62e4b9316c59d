package dev.tidemark.system;

import dev.tidemark.TidemarkException;
import java.time.Duration;

/** Waiting, for code that polls. */
public final class Pause {
    private Pause() {}

    public static void of(Duration duration) {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException interrupted) {
            throw interruption(interrupted);
        }
    }

    /** Keeps the thread's flag set, and gives the failure to throw. */
    public static TidemarkException interruption(InterruptedException interrupted) {
        Thread.currentThread().interrupt();
        return TidemarkException.system("The work was interrupted.", interrupted);
    }
}
