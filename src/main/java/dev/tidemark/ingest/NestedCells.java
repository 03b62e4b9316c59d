package dev.tidemark.ingest;

import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.ingest.value.Spelling;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows a path into the JSON that a row's cells hold. Each object of the row is taken apart only once. */
final class NestedCells {
    private final Dialect dialect;
    private final IdentityHashMap<Object, Map<String, @Nullable Object>> opened = new IdentityHashMap<>();
    private @Nullable Row row;
    private boolean wasThere;

    NestedCells(Dialect dialect) {
        this.dialect = dialect;
    }

    /**
     * The cell at a place of a row; null if the row has none there.
     *
     * @throws BadCell if the path leads through a cell that should be JSON, and is not
     */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    Object at(Row current, Binding.Place place) {
        Object cell = current.cell(place.cell());
        wasThere = true;
        if (place.keys().isEmpty()) {
            return cell;
        }
        if (current != row) {
            opened.clear();
            row = current;
        }
        boolean mustBeJson = dialect != Dialect.JSON;
        for (String key : place.keys()) {
            Map<String, @Nullable Object> members = members(cell, mustBeJson);
            wasThere = members.containsKey(key);
            cell = members.get(key);
            mustBeJson = false;
        }
        return cell;
    }

    /** Whether the last path led to a key, even one whose value is null. */
    boolean wasThere() {
        return wasThere;
    }

    /** A string may hold JSON too, as in a CSV file, or where a message was encoded twice. */
    private Map<String, @Nullable Object> members(@Nullable Object cell, boolean mustBeJson) {
        String text = cell == null ? "" : cell.toString().strip();
        if (cell == null || Spelling.isNull(text) || !(mustBeJson || text.startsWith("{") || text.startsWith("["))) {
            return Map.of();
        }
        return opened.computeIfAbsent(cell, first -> JsonText.members(text));
    }
}
