package dev.tidemark.spark;

import dev.tidemark.row.Arrival;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Splits arrival order into numbered ranges of about equal size in bytes, using a sample of the rows. Range 0 is
 * everything before {@code bounds[0]}, range 1 starts at {@code bounds[0]}, and so on.
 */
record Ranges(Arrival[] bounds) implements Serializable {
    static final int SAMPLES_PER_RANGE = 32;

    static Ranges from(List<Arrival> samples) {
        List<Arrival> sorted = samples.stream().sorted().toList();
        return new Ranges(IntStream.iterate(SAMPLES_PER_RANGE, at -> at < sorted.size(), at -> at + SAMPLES_PER_RANGE)
                .mapToObj(sorted::get)
                .toArray(Arrival[]::new));
    }

    int of(Arrival place) {
        int found = Arrays.binarySearch(bounds, place);
        return found >= 0 ? found + 1 : -found - 1;
    }
}
