package dev.tidemark.ingest.draft;

import dev.tidemark.definition.FieldPath;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.ingest.value.TypedCell;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Takes a row's objects apart into their fields. Arrays stay whole. */
final class Fields {
    private static final int MAX_DEPTH = 6;
    static final String BEFORE = "before";
    static final String AFTER = "after";

    private final Predicate<FieldPath> staysWhole;
    private final BiConsumer<FieldPath, @Nullable Object> visitor;
    private boolean sawEnvelope;

    Fields(Predicate<FieldPath> staysWhole, BiConsumer<FieldPath, @Nullable Object> visitor) {
        this.staysWhole = staysWhole;
        this.visitor = visitor;
    }

    void visit(Row row) {
        Map<String, @Nullable Object> members = new LinkedHashMap<>();
        for (int i = 0; i < row.names().size(); i++) {
            members.put(row.names().get(i), row.cell(i));
        }
        visit(new FieldPath(List.of()), members);
    }

    /** Whether rows were changes, each with the row {@code before} and {@code after} it. */
    boolean sawEnvelope() {
        return sawEnvelope;
    }

    /**
     * A change gives one set of fields: those after it or, for a deletion, those before it. Both are visited as {@code
     * after}.
     */
    private void visit(FieldPath parent, Map<String, @Nullable Object> members) {
        if (members.containsKey("op") && (isObject(members.get(AFTER)) || isObject(members.get(BEFORE)))) {
            sawEnvelope = true;
            Object before = members.remove(BEFORE);
            members.put(AFTER, members.get(AFTER) != null ? members.get(AFTER) : before);
        }
        if (isObject(members.get("schema")) && isObject(members.get("payload"))) {
            members.remove("schema"); // Kafka Connect describes the payload in every message
        }
        members.forEach((key, cell) -> {
            if (key.isBlank()) {
                return;
            }
            FieldPath path = parent.then(key);
            if (cell != null && isObject(cell) && path.steps().size() < MAX_DEPTH && !staysWhole.test(path)) {
                visit(path, JsonText.members(cell.toString()));
            } else {
                visitor.accept(path, cell);
            }
        });
    }

    private static boolean isObject(@Nullable Object cell) {
        return cell instanceof TypedCell known
                && known.kind() == TypedCell.Kind.JSON
                && known.text().startsWith("{");
    }
}
