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

/**
 * One key's history with every version applied, whenever it arrived. All of time is split into consecutive spans, each
 * with the version that wins there, or null. A version replaces an earlier arrival with the same {@code valid_from}.
 *
 * <p>For example, if A is valid from January to December and a later arrival B from March to April, the spans are:
 * nothing until January, A until March, B until April, A until December, and then nothing.
 */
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

    /** Splits a span where the history's spans begin, and visits each part with its version, or null. */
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
