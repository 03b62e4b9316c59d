package dev.tidemark.run;

import dev.tidemark.model.ChannelFigures;
import dev.tidemark.system.Pause;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A bounded blocking queue between threads, which provides backpressure and records its own metrics. */
final class Channel<T> {
    private record Item<T>(T value, long queuedAt) {}

    private final String name;
    private final int capacity;
    private final int consumers;
    private final Queue<Item<T>> queue = new ArrayDeque<>();
    private final long openedAt = System.nanoTime();
    private final List<Long> waits = new ArrayList<>();
    private boolean ended;
    private @Nullable Throwable failure;
    private int unfinished;
    private long bytes;
    private long idleNanos;
    private int greatestDepth;

    Channel(String name, int capacity, int consumers) {
        this.name = name;
        this.capacity = capacity;
        this.consumers = consumers;
    }

    synchronized void put(T value, long size) {
        awaitUntil(() -> queue.size() < capacity);
        queue.add(new Item<>(value, System.nanoTime()));
        unfinished++;
        bytes += size;
        greatestDepth = Math.max(greatestDepth, queue.size());
        notifyAll();
    }

    /** The next value; null once the channel has ended and is empty. */
    synchronized @Nullable T take() {
        long asked = System.nanoTime();
        awaitUntil(() -> ended || !queue.isEmpty());
        long now = System.nanoTime();
        idleNanos += now - asked;
        Item<T> item = queue.poll();
        if (item == null) {
            return null;
        }
        waits.add(now - item.queuedAt());
        notifyAll();
        return item.value();
    }

    /** Says that the work on a taken value is done. */
    synchronized void finished() {
        unfinished--;
        notifyAll();
    }

    /** Waits until every value has been taken and {@link #finished}. */
    synchronized void drain() {
        awaitUntil(() -> unfinished == 0);
    }

    synchronized void end() {
        ended = true;
        notifyAll();
    }

    /** Fails the channel. From now on, producers and consumers throw the first failure that was reported. */
    synchronized void fail(Throwable cause) {
        failure = failure == null ? cause : failure;
        queue.clear();
        notifyAll();
    }

    synchronized ChannelFigures figures() {
        double nanos = (double) (System.nanoTime() - openedAt);
        Collections.sort(waits);
        long waitP99 = waits.isEmpty() ? 0 : waits.get((int) Math.ceil(0.99 * waits.size()) - 1) / 1000;
        double utilisation = Math.max(0, 1 - (double) idleNanos / nanos / consumers);
        return new ChannelFigures(
                name,
                waits.size(),
                Math.round((double) bytes * 1e9 / nanos),
                utilisation,
                capacity,
                greatestDepth,
                waitP99);
    }

    private synchronized void awaitUntil(BooleanSupplier ready) {
        try {
            while (failure == null && !ready.getAsBoolean()) {
                wait();
            }
        } catch (InterruptedException interrupted) {
            throw Pause.interruption(interrupted);
        }
        if (failure != null) {
            throw Threads.rethrow(failure);
        }
    }
}
