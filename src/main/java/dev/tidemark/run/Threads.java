package dev.tidemark.run;

import org.jspecify.annotations.Nullable;

/** Helpers for a run's threads. */
public final class Threads {
    private Threads() {}

    /** A thread that does not keep the JVM alive. */
    public static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, "tidemark-" + name);
        thread.setDaemon(true);
        return thread;
    }

    /**
     * Prepares another thread's failure to be thrown in this one. An {@link Error} is thrown at once; anything else is
     * returned as an unchecked exception, for the caller to throw.
     */
    public static RuntimeException rethrow(@Nullable Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
    }
}
