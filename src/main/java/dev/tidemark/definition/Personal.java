package dev.tidemark.definition;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an erasure does to an input's columns.
 *
 * @param subject the column that says whose row it is, and that gets a pseudonym
 * @param recomputed the columns that are computed again from that pseudonym, in the order of their evaluation
 * @param emptied the columns that become NULL
 */
public record Personal(@Nullable String subject, List<String> recomputed, List<String> emptied) {
    public static final Personal NONE = new Personal(null, List.of(), List.of());

    /**
     * Adds the text and JSON columns that are computed from the listed ones, since those can repeat a value. A number,
     * a time or a boolean stays unless it is listed.
     */
    public static Personal of(List<FileColumn> columns, @Nullable String subject, Collection<String> listed) {
        Set<String> emptied = new LinkedHashSet<>(listed);
        List<String> recomputed = new ArrayList<>();
        for (FileColumn declared : columns) {
            Column column = declared.column();
            List<String> read =
                    declared.compute() == null ? List.of() : declared.compute().columns();
            if (!column.type().holdsText() || column.name().equals(subject) || emptied.contains(column.name())) {
                continue;
            }
            if (read.stream().anyMatch(emptied::contains)) {
                emptied.add(column.name());
            } else if (read.stream().anyMatch(name -> name.equals(subject) || recomputed.contains(name))) {
                recomputed.add(column.name());
            }
        }
        return new Personal(subject, List.copyOf(recomputed), List.copyOf(emptied));
    }

    /** The columns that get new values: the subject, and then those that are computed from it. */
    public List<String> replaced() {
        return Stream.concat(Stream.ofNullable(subject), recomputed.stream()).toList();
    }

    /** Every column that an erasure changes. */
    public List<String> columns() {
        return Stream.concat(replaced().stream(), emptied.stream()).toList();
    }

    /** What becomes of a row that keeps its subject, and only loses these columns. */
    public static Personal emptying(List<String> columns) {
        return new Personal(null, List.of(), columns);
    }
}
