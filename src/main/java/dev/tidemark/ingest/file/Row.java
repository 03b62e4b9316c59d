package dev.tidemark.ingest.file;

import dev.tidemark.ingest.value.JsonText;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A row as it was read from its source, before its values are parsed.
 *
 * @param line where it starts, from 1
 * @param names the names of its cells; rows with the same names share one list
 * @param cells each a {@link String}, a {@link dev.tidemark.ingest.value.TypedCell} or null
 * @param fault why the row is malformed, such as having too many cells; null if it is not
 */
public record Row(
        long line,
        List<String> names,
        @Nullable Object[] cells,
        @Nullable String fault) {

    public @Nullable Object cell(int index) {
        return index >= 0 && index < cells.length ? cells[index] : null;
    }

    /**
     * The row as a JSON object, with blank or repeated names made unique. A malformed JSON line has no names, and
     * becomes a JSON string.
     */
    public String toJson() {
        if (names.isEmpty() && cells.length == 1) {
            return JsonText.of(cells[0]);
        }
        StringJoiner object = new StringJoiner(", ", "{", "}");
        Set<String> used = new HashSet<>();
        for (int i = 0; i < Math.max(names.size(), cells.length); i++) {
            String name = i < names.size() && !names.get(i).isEmpty() ? names.get(i) : "(column " + (i + 1) + ")";
            while (!used.add(name)) {
                name += " (column " + (i + 1) + ")";
            }
            object.add(JsonText.quote(name) + ": " + JsonText.of(cell(i)));
        }
        return object.toString();
    }
}
