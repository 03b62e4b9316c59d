package dev.tidemark.spark;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Lazy iterators, which let a task hold one range at a time. */
final class Iterators {
    private Iterators() {}

    /** Gives values until the source gives null. */
    static <T> Iterator<T> until(Supplier<@Nullable T> source) {
        return new Iterator<>() {
            private @Nullable T ahead;
            private boolean ended;

            @Override
            public boolean hasNext() {
                if (ahead == null && !ended) {
                    ahead = source.get();
                    ended = ahead == null;
                }
                return !ended;
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                T value = requireNonNull(ahead);
                ahead = null;
                return value;
            }
        };
    }

    static <T, R> Iterator<R> map(Iterator<T> values, Function<T, R> change) {
        return until(() -> values.hasNext() ? change.apply(values.next()) : null);
    }

    /** Groups consecutive values that have the same number. For example, 1, 1, 2, 1 gives [1, 1], [2], [1]. */
    static <T> Iterator<List<T>> runs(Iterator<T> values, ToIntFunction<T> number) {
        List<T> open = new ArrayList<>();
        return until(() -> {
            while (values.hasNext()) {
                T value = values.next();
                List<T> complete = open.isEmpty() || number.applyAsInt(open.get(0)) == number.applyAsInt(value)
                        ? null
                        : drain(open);
                open.add(value);
                if (complete != null) {
                    return complete;
                }
            }
            return open.isEmpty() ? null : drain(open);
        });
    }

    private static <T> List<T> drain(List<T> values) {
        List<T> copy = List.copyOf(values);
        values.clear();
        return copy;
    }
}
