package dev.tidemark.ingest.draft;

import dev.tidemark.definition.Type;
import java.util.Optional;

/** Drafts the columns that say what a row of a history or of a log of changes does. */
record LogRoles(InputDraft draft, Versioning versioning) {
    /** The boolean column that marks a deletion, which is computed if the source marks one in another way. */
    Optional<String> deleted() {
        Profile operation = versioning.operation();
        if (operation != null) {
            if (operation.words().stream().anyMatch(Versioning.TRUNCATE.asMatchPredicate())) {
                draft.warn(
                        draft.name
                                + " has a truncation, which names no key and so ends none. Replace it with a deletion for each key");
            }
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

    /** The column that orders a key's rows. A change feed gives one version to all that a commit removes and adds. */
    Optional<String> version() {
        Profile operation = versioning.operation();
        return Optional.ofNullable(versioning.version())
                .map(version -> operation != null
                                && (operation.words().contains("update_preimage")
                                        || operation.name().equals("change_type"))
                        ? draft.addComputed(
                                "change_order",
                                Type.DECIMAL,
                                "\"" + version.name() + "\" + case " + operation.name()
                                        + " when 'update_preimage' then 0 when 'delete' then 0 else 0.5 end")
                        : version.name());
    }
}
