package dev.tidemark.ingest.draft;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Type;
import java.util.Optional;

/** Drafts the {@code capture} of a table. */
record CaptureRoles(InputDraft draft, Capture table) {
    void begin() {
        draft.role("capture:");
        draft.role("  table: " + Quoting.yaml(table.source()));
        if (table.databaseVariable() != null) {
            draft.role("  database_env: " + Quoting.yaml(table.databaseVariable()));
        }
    }

    void cursor(Profile cursor, String when) {
        draft.role("  cursor: " + cursor.name() + "  # must rise as rows are " + when);
        draft.role("  overlap: " + (cursor.type() == Type.INTEGER ? "1000" : cursor.type() == Type.DATE ? "1d" : "1h")
                + "  # read again behind the cursor, for rows that commit late");
    }

    void ofStream(Profile eventTime, boolean hasId) {
        Optional<Profile> updated = Vocabulary.UPDATED.find(draft.sample.times());
        if (updated.isPresent() && hasId) {
            ofChangingRows(updated.get());
            return;
        }
        draft.note("Edits and deletions in the table will not be seen, as it has no "
                + (updated.isPresent() ? "id of one column." : "column like updated_at."));
        draft.note("To follow them, give the stream an id and 'changes', and set 'full_every' under 'capture'.");
        ofGrowingTable(Vocabulary.CREATED.find(draft.sample.times()).orElse(eventTime));
    }

    /** The cursor is the serial key if there is one, and otherwise a time. */
    void ofGrowingTable(Profile time) {
        begin();
        cursor(
                draft.primaryKey.stream()
                        .filter(column -> draft.primaryKey.size() == 1 && column.type() == Type.INTEGER)
                        .findFirst()
                        .orElse(time),
                "added");
    }

    private void ofChangingRows(Profile updated) {
        String deleted = Vocabulary.DELETED
                .find(draft.sample.columns().stream().filter(column -> column.type() == Type.BOOLEAN))
                .map(Profile::name)
                .orElseGet(() -> draft.addColumn("deleted", Type.BOOLEAN, "set by a capture when the row has gone"));
        // No version is drafted: a capture sees a table's edits in order, even one that sets the time back.
        draft.role("changes: {deleted: " + deleted + "}  # a later row replaces the one with its id");
        begin();
        cursor(updated, "added or edited");
        draft.role("  full_every: 1d  # compare the whole table, to find deletions and edits that kept their cursor");
    }
}
