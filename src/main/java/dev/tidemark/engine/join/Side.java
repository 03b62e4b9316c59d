package dev.tidemark.engine.join;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.row.Key;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The rows that a join holds for one of its two streams, indexed by key and by time. */
final class Side {
    private static final int BYTES_PER_ROW = 150;
    private static final int BYTES_PER_KEY = 300;

    /** A row that waits for partners. */
    static final class Held {
        final Event event;
        final int side;
        boolean paired;

        /** Whether the queue has an entry for its key and time. */
        private boolean queued;

        Held(Event event, int side) {
            this.event = event;
            this.side = side;
        }
    }

    /**
     * An entry in the expiry queue: a key, and the time of its earliest row when it was queued. It is ignored if that
     * is no longer the time of the key's earliest row.
     */
    private record Due(long time, Key key) {}

    private final Map<Key, TimeOrdered<Held>> byKey = new LinkedHashMap<>();
    private final PriorityQueue<Due> earliest = new PriorityQueue<>(Comparator.comparingLong(Due::time));
    private long weight;

    /** A partner's time minus this side's row's time must be from {@code low} to {@code high}, inclusive. */
    final long low;

    final long high;
    final boolean outer;

    Side(long low, long high, boolean outer) {
        this.low = low;
        this.high = high;
        this.outer = outer;
    }

    void add(Key key, Held held) {
        TimeOrdered<Held> rows = byKey.computeIfAbsent(key, first -> new TimeOrdered<>());
        long time = held.event.time();
        if (rows.isEmpty() || time < rows.firstTime()) {
            enqueue(key, held);
        }
        rows.add(time, held);
        weight += BYTES_PER_ROW + held.event.size();
    }

    void forEachBetween(Key key, long from, long to, Consumer<Held> visitor) {
        TimeOrdered<Held> rows = byKey.get(key);
        if (rows != null) {
            rows.forEachBetween(from, to, visitor);
        }
    }

    /** A lower bound on the times of the held rows; {@link Micros#FOREVER} if the expiry queue is empty. */
    long earliestTime() {
        return earliest.isEmpty() ? Micros.FOREVER : earliest.element().time();
    }

    /** Removes one key's rows at the {@link #earliestTime}, if it still has any. */
    void removeEarliest(Consumer<Held> visitor) {
        Due due = earliest.remove();
        TimeOrdered<Held> rows = byKey.get(due.key());
        if (rows == null || rows.firstTime() != due.time()) {
            return;
        }
        while (!rows.isEmpty() && rows.firstTime() == due.time()) {
            Held held = rows.removeFirst();
            weight -= BYTES_PER_ROW + held.event.size();
            visitor.accept(held);
        }
        if (rows.isEmpty()) {
            byKey.remove(due.key());
        } else if (!rows.first().queued) {
            enqueue(due.key(), rows.first());
        }
    }

    private void enqueue(Key key, Held held) {
        held.queued = true;
        earliest.add(new Due(held.event.time(), key));
    }

    void forEach(BiConsumer<Key, Held> visitor) {
        byKey.forEach((key, rows) -> rows.forEach(held -> visitor.accept(key, held)));
    }

    /** About how many bytes of heap the rows take. */
    long weight() {
        return weight + (long) BYTES_PER_KEY * byKey.size();
    }
}
