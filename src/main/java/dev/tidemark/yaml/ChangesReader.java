package dev.tidemark.yaml;

import dev.tidemark.definition.Changes;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Type;
import dev.tidemark.plan.Operation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a stream's {@code changes}, and refuses the settings of a pipeline that cannot follow them. */
final class ChangesReader {
    private ChangesReader() {}

    static @Nullable Changes ofStream(Section stream, Scope scope, @Nullable Column id) {
        boolean isOn = stream.optional("changes", ChangesReader::isOn).orElse(false);
        if (isOn && !stream.mentions("id")) {
            stream.refuse("needs 'id', the column that says which earlier row a later one replaces", "changes");
        }
        return isOn && id != null
                ? stream.optional("changes", node -> read(stream, node, scope, id))
                        .orElse(null)
                : null;
    }

    private static boolean isOn(Node node) {
        if (!node.isMap() && (node.isList() || node.isEmpty() || !node.text().matches("(?i)true|false"))) {
            throw node.expected("true, or {version: COLUMN, deleted: COLUMN}");
        }
        return node.isMap() || node.bool();
    }

    private static Changes read(Section stream, Node node, Scope scope, Column id) {
        Section changes = stream.child(node.isMap() ? node : Node.NOTHING, "'changes'", "version", "deleted");
        Optional<Column> version = changes.optional("version", name -> version(scope, name));
        Optional<Column> deleted =
                changes.optional("deleted", name -> scope.find(name, Type.BOOLEAN::equals, "a boolean column"));
        return new Changes(id, version.orElse(null), deleted.orElse(null));
    }

    /** Finds a column that can order the rows of one id, or of one key and start. */
    static Column version(Scope scope, Node name) {
        return scope.find(
                name, type -> type.isNumber() || type.isTime(), "an integer, decimal, timestamp or date column");
    }

    /** Whether a pipeline's {@code dedup} tells it to treat its streams as if their rows did not change. */
    private static boolean optsOut(Node dedup) {
        return dedup.isMap()
                ? dedup.entries().stream().map(Node.Entry::name).toList().equals(List.of("keep"))
                : !dedup.bool();
    }

    /** The changes that a pipeline follows: those of its stream, unless it opts out. */
    static @Nullable Changes ofPipeline(Section pipeline, List<EventStream> streams, Operation operation) {
        EventStream changing = streams.stream()
                .filter(stream -> stream.changes() != null)
                .findFirst()
                .orElse(null);
        if (changing == null) {
            return null;
        }
        String wayOut = "To count only the first row of each id, say dedup: {keep: first}";
        if (pipeline.mentions("dedup")) {
            if (!pipeline.optional("dedup", ChangesReader::optsOut).orElse(true)) {
                pipeline.refuse(
                        "can only be {keep: first} or false, because the rows of " + changing.name()
                                + " change. Leave it out to follow the changes",
                        "dedup");
            }
            return null;
        }
        operation
                .obstacleToChanges()
                .ifPresent(obstacle -> pipeline.refuse(
                        "cannot follow the changes of " + changing.name() + ": " + obstacle.reason() + ". " + wayOut,
                        obstacle.key()));
        return changing.changes();
    }
}
