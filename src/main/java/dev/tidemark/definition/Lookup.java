package dev.tidemark.definition;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An as-of join to a dimension. It adds to each row the values of the version that is valid at a given time.
 *
 * @param stream the stream that {@code dimension} stands for, if the lookup reads one
 * @param strict whether it asks about the instant just before its time
 * @param match the pipeline's column for each of the dimension's key columns
 * @param version the added column that holds the {@code _seq} of the version that was used
 * @param asKnown whether only the dimension's rows that arrived before the event count
 * @param maxAge {@link Micros#FOREVER} if a version of any age matches
 * @param required whether a row that finds nothing is rejected
 */
public record Lookup(
        String name,
        Dimension dimension,
        @Nullable EventStream stream,
        List<Column> match,
        List<Selected> select,
        Column version,
        At at,
        boolean strict,
        boolean asKnown,
        long maxAge,
        boolean required) {

    /** The time that a lookup asks about. */
    public sealed interface At {
        /** The row's event time. */
        record EventTime() implements At {}

        /** The end of time, which selects the latest version: {@code at: latest}. */
        record Latest() implements At {}

        /** The time in a column. */
        record TimeIn(Column column) implements At {}
    }

    /** The stored input that it reads. */
    public Input input() {
        return stream == null ? dimension : stream;
    }
}
