package dev.tidemark.plan;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says how one definition differs from another. */
public final class DefinitionChanges {
    private DefinitionChanges() {}

    /** A line for each pipeline that is added, each setting that changes, and each thing that is retired. */
    public static List<String> between(Definition before, Definition after) {
        List<String> changes = new ArrayList<>();
        after.settings().forEach((name, settings) -> {
            SortedMap<String, String> was = before.settings().get(name);
            if (was != null) {
                settings(was, settings).stream()
                        .filter(change -> !after.inputs().containsKey(name) || !change.startsWith("columns."))
                        .forEach(change -> changes.add("changed " + name + "." + change));
            } else if (after.pipelines().containsKey(name)) {
                changes.add("added pipeline " + name);
            }
        });
        before.inputs().forEach((name, input) -> columns(input, after.inputs().get(name), changes));
        before.pipelines().keySet().stream()
                .filter(name -> !after.pipelines().containsKey(name))
                .forEach(name -> changes.add("retired pipeline " + name + ", whose results stay"));
        return changes;
    }

    public static String added(Input input) {
        return "added " + input.kind() + " " + input.name();
    }

    public static String added(Input input, Column column) {
        return "added column " + input.name() + "." + column.name() + ", NULL in older rows";
    }

    /** For a pipeline whose settings are all as they were, and whose saved state is still of no use. */
    public static String changedBeyondSettings(Pipeline before, Pipeline after) {
        boolean sameFormat =
                before.plan().storage().format() == after.plan().storage().format();
        return "changed " + (sameFormat ? beyondSettings(before, after) : "the format of the stored results") + " in "
                + after.name() + ", whose next run starts from the first row";
    }

    /** Names what differs between two versions that have equal settings, and yet different replay keys. */
    public static String beyondSettings(Pipeline before, Pipeline after) {
        return before.rules().sortedSql().equals(after.rules().sortedSql())
                ? "the order of columns or keys"
                : "the SQL of the compiled expressions";
    }

    private static void columns(Input before, @Nullable Input after, List<String> changes) {
        if (after == null) {
            changes.add("retired " + before.kind() + " " + before.name() + ", whose rows stay");
            return;
        }
        for (FileColumn was : before.fileColumns()) {
            String name = before.name() + "." + was.column().name();
            Optional<FileColumn> now = after.fileColumns().stream()
                    .filter(column -> column.column().name().equals(was.column().name()))
                    .findFirst();
            if (now.isEmpty()) {
                changes.add("retired column " + name + ", whose values stay");
            } else if (!Objects.equals(now.get().compute(), was.compute())) {
                changes.add("changed how " + name + " is computed, for rows that are stored from now on");
            } else if (!now.get().equals(was.at(now.get().column()))) {
                changes.add("changed how " + name + " is read from files" + firstUnit(was, now.get()));
            }
        }
        if (after.capture() != null
                && (!before.zone().equals(after.zone())
                        || !reidentified(before, after, FileColumn::paths).isEmpty())) {
            changes.add("if that changes the ids, keys or times of " + after.name()
                    + ", its next capture stores rows again that it has"
                    + " already. To prevent that, void its earlier captures");
        }
    }

    private static String firstUnit(FileColumn was, FileColumn now) {
        return now.unit()
                .filter(any -> was.unit().isEmpty())
                .map(unit -> ", and its stored numbers are taken to be in " + unit)
                .orElse("");
    }

    /**
     * The columns by which a capture recognises the rows that it has stored, among those whose settings differ in some
     * respect. A column that is computed from such a one differs too.
     */
    public static List<Column> reidentified(Input before, Input after, Function<FileColumn, @Nullable Object> respect) {
        Set<String> changed = new HashSet<>();
        for (FileColumn now : after.fileColumns()) {
            boolean differs = before.fileColumns().stream()
                    .anyMatch(was -> was.column().name().equals(now.column().name())
                            && !Objects.equals(respect.apply(was), respect.apply(now)));
            if (differs) {
                changed.add(now.column().name());
            }
        }
        after.computed().stream()
                .filter(computed -> !Collections.disjoint(computed.expression().columns(), changed))
                .forEach(computed -> changed.add(computed.column().name()));
        return Stream.of("id", "key", "valid_from")
                .flatMap(role -> after.roles().getOrDefault(role, List.of()).stream())
                .filter(column -> changed.contains(column.name()))
                .toList();
    }

    /** A line, {@code path: old -> new}, for each setting that differs. */
    public static List<String> settings(SortedMap<String, String> before, SortedMap<String, String> after) {
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .distinct()
                .sorted()
                .filter(path -> !Objects.equals(before.get(path), after.get(path)))
                .map(path -> Words.printable(path + ": " + before.getOrDefault(path, "(not set)") + " -> "
                        + after.getOrDefault(path, "(not set)")))
                .toList();
    }
}
