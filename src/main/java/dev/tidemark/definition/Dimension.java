package dev.tidemark.definition;

import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table of versioned values by key. */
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
        @Nullable Column deleted)
        implements Input {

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

    /** The key and the values: every column but those of validity, deletion and arrival. */
    public List<Column> content() {
        List<Column> bookkeeping = Arrays.asList(validFrom, validTo, deleted, arrival);
        return columns().stream()
                .filter(column -> key.contains(column) || !bookkeeping.contains(column))
                .toList();
    }
}
