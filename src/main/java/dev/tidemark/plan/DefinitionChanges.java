package dev.tidemark.plan;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.stream.Stream;

/** Says how one definition differs from another. */
public final class DefinitionChanges {
    private DefinitionChanges() {}

    /** A line for each pipeline that is added, each setting that changes, and each thing that is retired. */
    public static List<String> between(Definition before, Definition after) {
        List<String> changes = new ArrayList<>();
        if (!Objects.equals(before.project(), after.project())) {
            changes.add("changed project: " + Objects.toString(before.project(), "(not set)") + " -> "
                    + Objects.toString(after.project(), "(not set)"));
        }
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
        Stream.of(before, after)
                .flatMap(definition -> definition.descriptions().byPath().keySet().stream())
                .distinct()
                .sorted()
                .filter(path -> !before.descriptions()
                        .of(path)
                        .equals(after.descriptions().of(path)))
                .filter(path -> Stream.of(before, after)
                        .allMatch(definition -> definition.settings().containsKey(path.replaceFirst("\\..*", ""))))
                .forEach(path -> changes.add("changed the description of " + path));
        before.inputs()
                .forEach((name, input) -> changes.addAll(
                        after.inputs().containsKey(name)
                                ? new InputChange(before, after, name).describe()
                                : List.of("retired " + input.kind() + " " + name + ", whose rows stay")));
        before.pipelines().keySet().stream()
                .filter(name -> !after.pipelines().containsKey(name))
                .forEach(name -> changes.add("retired pipeline " + name + ", whose results stay"));
        return changes;
    }

    /** A warning for each input and pipeline that is retired. */
    public static List<String> retirements(Definition before, Definition after) {
        return Stream.concat(
                        before.pipelines().keySet().stream()
                                .filter(name -> !after.pipelines().containsKey(name))
                                .map(name -> "The pipeline " + name
                                        + " is retired, because the definition no longer has it. No run will update the views in tm_"
                                        + name + ", so they go stale. To keep it, declare it again."),
                        before.inputs().values().stream()
                                .filter(input -> !after.inputs().containsKey(input.name()))
                                .map(
                                        input -> "The " + input.kind() + " " + input.name()
                                                + " is retired, because the definition no longer has it. Its rows stay, but Tidemark will load and capture no more. To keep it, declare it again."))
                .toList();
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
