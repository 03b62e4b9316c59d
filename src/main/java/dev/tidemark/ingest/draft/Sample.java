package dev.tidemark.ingest.draft;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.value.Dialect;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The first rows of a table, or of files with the same columns, and what they show. */
final class Sample {
    static final int MAX_ROWS = 1_000_000;
    private static final int MAX_KEYS = 8;
    private static final int MAX_COLUMNS = 1000;

    /** One file, or the table. */
    record Part(String name, Supplier<Rows> open) {}

    final List<Part> parts;
    private final Map<String, Profile> profiles = new LinkedHashMap<>();
    private final Set<String> taken = new HashSet<>();
    private final Map<String, Type> declared;
    private int keys;
    private long rows;
    private boolean isLocal;

    /** Reads the parts. The types are those that the source declares, by header. */
    Sample(List<Part> parts, Map<String, Type> declared, List<String> nulls) {
        this.parts = parts;
        this.declared = declared;
        for (Part part : parts) {
            try (Rows source = part.open().get()) {
                isLocal |= source.dialect() == Dialect.LOCAL;
                source.names().stream().filter(header -> !header.isBlank()).forEach(this::profile);
                for (Row row = source.next(); row != null && rows < MAX_ROWS; row = source.next()) {
                    add(row, source.dialect(), nulls);
                }
            }
        }
        if (profiles.isEmpty()) {
            throw TidemarkException.input(parts.get(0).name() + " has no columns to go by. Use a file with some rows.");
        }
    }

    private void add(Row row, Dialect dialect, List<String> nulls) {
        if (row.fault() != null) {
            return;
        }
        rows++;
        for (int i = 0; i < row.names().size(); i++) {
            Object cell = row.cell(i);
            Profile profile =
                    row.names().get(i).isBlank() ? null : profile(row.names().get(i));
            if (profile != null && cell != null && !nulls.contains(cell.toString())) {
                profile.add(cell, dialect);
            }
        }
    }

    private Profile profile(String header) {
        return profiles.computeIfAbsent(header, first -> {
            if (profiles.size() == MAX_COLUMNS) {
                throw TidemarkException.input(parts.get(0).name() + " has more than the limit of "
                        + Words.count(MAX_COLUMNS, "column") + ". Write the definition with those that you need.");
            }
            String name = Quoting.name(header, "column_" + (profiles.size() + 1), taken);
            boolean mayBeKey = (profiles.size() < 2 || Profile.isIdName(name)) && keys++ < MAX_KEYS;
            return new Profile(header, name, declared.get(header), mayBeKey);
        });
    }

    List<Profile> columns() {
        return List.copyOf(profiles.values());
    }

    /** A name for a column that the source lacks. */
    String newName(String wish) {
        return Quoting.name(wish, wish, taken);
    }

    long rows() {
        return rows;
    }

    boolean isLocal() {
        return isLocal;
    }

    boolean isAlwaysThere(Profile column) {
        return column.values() == rows;
    }
}
