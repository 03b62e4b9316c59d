package dev.tidemark.definition;

import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of versioned values by key.
 *
 * @param key empty if all its rows describe one thing
 * @param version the column whose highest value wins among rows with one key and start. Like {@code inclusiveEnd}, it
 *     is not among the {@link #roles}, so a stored dimension can gain it.
 */
public record Dimension(
        String name,
        List<FileColumn> fileColumns,
        @Nullable Column arrival,
        ZoneId zone,
        FileSettings file,
        @Nullable Capture capture,
        List<Column> key,
        @Nullable Column validFrom,
        @Nullable Column validTo,
        @Nullable Column deleted,
        @Nullable Column version,
        @Nullable InclusiveEnd inclusiveEnd,
        Personal personal)
        implements Input {
    /** The first instant of the year 9999, in the zone where it comes first. Exports write such an end for "no end". */
    public static final long FAR_END = Micros.of(Instant.parse("9998-12-31T10:00:00Z"));

    /** The first instant at which a version with this {@code valid_to} is no longer valid. */
    public long endOf(long validTo) {
        if (validTo >= FAR_END) {
            return Micros.FOREVER;
        }
        return inclusiveEnd == null ? validTo : inclusiveEnd.after(validTo, zone);
    }

    @Override
    public Map<String, List<Column>> roles() {
        Map<String, List<Column>> roles = new LinkedHashMap<>();
        roles.put("key", key);
        roles.put("valid_from", Stream.ofNullable(validFrom).toList());
        roles.put("valid_to", Stream.ofNullable(validTo).toList());
        roles.put("deleted", Stream.ofNullable(deleted).toList());
        roles.put("arrival", Stream.ofNullable(arrival).toList());
        return roles;
    }

    @Override
    public List<Column> required() {
        return Stream.concat(key.stream(), Stream.of(validFrom, arrival).filter(Objects::nonNull))
                .toList();
    }

    @Override
    public boolean isBound(Column column) {
        return (column.equals(validFrom) || column.equals(validTo)) && !column.equals(arrival);
    }

    @Override
    public Optional<String> obstacleToSnapshots() {
        if (validFrom == null || deleted == null) {
            return Optional.of(
                    "the dimension needs 'valid_from', for the snapshot's time, and 'deleted', a boolean column"
                            + " in which to record that a key has gone. Files need not have that column");
        }
        return validTo != null || version != null
                ? Optional.of(
                        "each snapshot holds until the next, so the dimension can have no 'valid_to' or 'version'")
                : Optional.empty();
    }

    /** The key and the values: every column but those of validity, deletion and arrival. */
    public List<Column> content() {
        List<Column> bookkeeping = Arrays.asList(validFrom, validTo, deleted, arrival);
        return columns().stream()
                .filter(column -> key.contains(column) || !bookkeeping.contains(column))
                .toList();
    }
}
