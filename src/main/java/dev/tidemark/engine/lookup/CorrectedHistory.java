package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Span;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A key's history with all its rows known, laid out as spans that follow one another. */
final class CorrectedHistory {
    /** Where each span starts. The first starts at the beginning of time. */
    final long[] starts;

    final @Nullable Version[] winners;

    CorrectedHistory(List<Version> inArrivalOrder, Comparator<Version> precedence) {
        NavigableMap<Long, Version> byStart = new TreeMap<>();
        inArrivalOrder.forEach(version -> byStart.put(version.validFrom(), version));
        long[] times = new long[2 * byStart.size() + 1];
        @Nullable Version[] found = new Version[times.length];
        int spans = 0;
        PriorityQueue<Version> covering = new PriorityQueue<>(precedence.reversed());
        for (long time = Micros.BEGINNING; time != Micros.FOREVER; ) {
            Version starting = byStart.remove(time);
            if (starting != null) {
                covering.add(starting);
            }
            while (!covering.isEmpty() && covering.element().validTo() <= time) {
                covering.remove();
            }
            Version winner = covering.peek();
            times[spans] = time;
            found[spans++] = winner == null || winner.deleted() ? null : winner;
            time = Math.min(
                    byStart.isEmpty() ? Micros.FOREVER : byStart.firstKey(),
                    winner == null ? Micros.FOREVER : winner.validTo());
        }
        starts = Arrays.copyOf(times, spans);
        winners = Arrays.copyOf(found, spans);
    }

    /** Visits each part of a span over which one version, or none, holds. */
    void split(Span span, BiConsumer<Span, @Nullable Version> visitor) {
        for (int i = spanAt(span.start()); i < starts.length && starts[i] < span.end(); i++) {
            long end = i + 1 < starts.length ? starts[i + 1] : Micros.FOREVER;
            visitor.accept(new Span(Math.max(starts[i], span.start()), Math.min(end, span.end())), winners[i]);
        }
    }

    private int spanAt(long time) {
        int found = Arrays.binarySearch(starts, time);
        return found >= 0 ? found : -found - 2;
    }
}
