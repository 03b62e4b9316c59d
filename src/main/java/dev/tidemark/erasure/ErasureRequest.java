package dev.tidemark.erasure;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** What to erase. */
public sealed interface ErasureRequest {
    /** Some people, as the values of each subject column. */
    record OfSubjects(Map<String, Set<String>> values) implements ErasureRequest {}

    /**
     * The personal columns of old rows.
     *
     * @param age in microseconds
     * @param inputs empty means all that have personal columns
     */
    record OlderThan(long age, List<String> inputs) implements ErasureRequest {}

    /** The rows of a voided load. */
    record OfLoad(long id) implements ErasureRequest {}
}
