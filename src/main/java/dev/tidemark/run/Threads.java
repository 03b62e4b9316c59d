package dev.tidemark.run;

import org.jspecify.annotations.Nullable;

/** Helpers for a run's threads. */
final class Threads {
    private Threads() {}

    /** A thread that does not keep the JVM alive. */
    static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, "tidemark-" + name);
        thread.setDaemon(true);
        return thread;
    }

    /** Throws, in this thread, what another one failed with. */
    static RuntimeException rethrow(@Nullable Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
    }
}
