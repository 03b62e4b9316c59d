package dev.tidemark.ingest.draft;

import dev.tidemark.definition.Type;
import java.util.Optional;

/** Drafts the columns that say what a row of a history or of a log of changes does. */
record LogRoles(InputDraft draft, Versioning versioning) {
    /** The boolean column that marks a deletion, which is computed if the source marks one in another way. */
    Optional<String> deleted() {
        Profile operation = versioning.operation();
        if (operation != null) {
            return Optional.of(
                    draft.addComputed("deleted", Type.BOOLEAN, "lower(" + operation.name() + ") in ('d', 'delete')"));
        }
        return Vocabulary.DELETED
                .find(draft.sample.columns().stream().filter(column -> column.type() == Type.BOOLEAN))
                .map(Profile::name)
                .or(() -> Vocabulary.DELETED_AT
                        .find(draft.sample.times())
                        .filter(any -> versioning.isLog())
                        .map(time -> draft.addComputed("deleted", Type.BOOLEAN, time.name() + " is not null")));
    }

    /** The column that orders a key's rows. Some logs give an update's old and new rows the same version. */
    Optional<String> version() {
        Profile operation = versioning.operation();
        return Optional.ofNullable(versioning.version())
                .map(version -> operation != null && operation.words().contains("update_preimage")
                        ? draft.addComputed(
                                "change_order",
                                Type.DECIMAL,
                                "\"" + version.name() + "\" + case " + operation.name()
                                        + " when 'update_preimage' then 0 else 0.5 end")
                        : version.name());
    }
}
