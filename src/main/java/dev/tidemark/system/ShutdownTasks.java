package dev.tidemark.system;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Work to do if the JVM is told to end. Unlike shutdown hooks, which race, it is done in the reverse of the order that it was added. */
public final class ShutdownTasks {
    private static final Deque<Runnable> PENDING = new ArrayDeque<>();
    private static final AtomicBoolean EXPECTED = new AtomicBoolean();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(ShutdownTasks::runAll, "tidemark-exit"));
    }

    private ShutdownTasks() {}

    public static synchronized void add(Runnable work) {
        PENDING.push(work);
    }

    /** Adds work that follows all the rest. */
    public static synchronized void addLast(Runnable work) {
        PENDING.addLast(work);
    }

    public static synchronized void remove(Runnable work) {
        PENDING.remove(work);
    }

    /** Says that a signal is how this process is meant to end, so that its exit status is 0. */
    public static void expectSignal() {
        EXPECTED.set(true);
    }

    private static synchronized @Nullable Runnable next() {
        return PENDING.poll();
    }

    private static void runAll() {
        for (Runnable work = next(); work != null; work = next()) {
            work.run();
        }
        if (EXPECTED.get()) {
            Runtime.getRuntime().halt(0);
        }
    }
}
