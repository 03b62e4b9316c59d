package dev.tidemark.ingest.draft;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.yaml.DefinitionReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a sample is a stream or a dimension, collects the lines of its roles, and writes the input's YAML.
 */
final class InputDraft {
    final String name;
    final Sample sample;

    /** The table to capture; null for files. */
    final @Nullable Capture table;

    final List<Profile> primaryKey;

    private final List<String> roles = new ArrayList<>();
    private final List<String> addedColumns = new ArrayList<>();
    private final List<String> fileSettings = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    /** The type of each drafted expression, by its text. */
    private final Map<String, Type> expressions = new HashMap<>();

    private @Nullable StreamRoles stream;
    private @Nullable DimensionRoles dimension;

    private InputDraft(String name, Sample sample, @Nullable Capture table, List<String> keyHeaders) {
        this.name = name;
        this.sample = sample;
        this.table = table;
        primaryKey = sample.columns().stream()
                .filter(column -> keyHeaders.contains(column.path.header()))
                .toList();
    }

    static InputDraft of(
            String name, Sample sample, boolean asDimension, @Nullable Capture table, List<String> keyHeaders) {
        InputDraft draft = new InputDraft(name, sample, table, keyHeaders);
        draft.chooseRoles(asDimension);
        sample.columns()
                .forEach(column -> column.doubt()
                        .ifPresent(doubt -> draft.warn(name + "." + column.name() + " is text, because " + doubt)));
        return draft;
    }

    private void chooseRoles(boolean asDimension) {
        Versioning versioning = Versioning.of(name, sample, asDimension);
        // A capture makes its own snapshots, and a table with one row for each id is no log.
        if (table != null
                && (versioning.kind() == Versioning.Kind.SNAPSHOTS
                        || (versioning.isLog() && (versioning.operation() == null || versioning.start() == null)))) {
            versioning = Versioning.NONE;
        }
        DimensionRoles candidate = null;
        if (versioning.kind() == Versioning.Kind.MAYBE_HISTORY) {
            candidate = new DimensionRoles(this, versioning);
            if (!candidate.looksLikeHistory() || Vocabulary.EVENTS.has(name)) {
                note(
                        "Also considered: a dimension. But its rows do not follow on from each other as versions do. To draft one, give --dimension.");
                versioning = Versioning.NONE;
                candidate = null;
            }
        }
        boolean mayBeEvents = versioning.kind() == Versioning.Kind.NONE
                ? DimensionRoles.datesOfFiles(this).isEmpty()
                        || !(name.contains("snapshot") || Vocabulary.THINGS.has(name))
                : versioning.isLog() && table == null && Vocabulary.EVENTS.has(name);
        stream = asDimension || !mayBeEvents
                ? null
                : StreamRoles.of(this, versioning).orElse(null);
        if (stream == null) {
            dimension = candidate != null ? candidate : new DimensionRoles(this, versioning);
            dimension.write(asDimension);
        }
    }

    /** A dimension of a sample's columns, without roles. Those of a key are read for a deletion too. */
    static Input ofColumns(Sample sample, List<Profile> key) {
        key.forEach(sample::keepWhenDeleted);
        InputDraft draft = new InputDraft("sample", sample, null, List.of());
        Input input = draft.read(List.of());
        key.forEach(column -> column.alsoAt(null));
        return input;
    }

    Optional<StreamRoles> stream() {
        return Optional.ofNullable(stream);
    }

    Optional<DimensionRoles> dimension() {
        return Optional.ofNullable(dimension);
    }

    String kind() {
        return stream != null ? "stream" : "dimension";
    }

    void role(String line) {
        roles.add(line);
    }

    void note(String sentence) {
        roles.add("# " + sentence);
    }

    /** Notes the alternatives to the role on the line before, if there were any. */
    void considered(List<String> others) {
        if (!others.isEmpty()) {
            note("  Also considered: " + String.join("; ", others.subList(0, Math.min(others.size(), 6))) + ".");
        }
    }

    void fileSetting(String line) {
        fileSettings.add(line);
    }

    void warn(String warning) {
        warnings.add(warning);
    }

    List<String> warnings() {
        return warnings;
    }

    /** Declares a column that the source lacks, and returns its name. */
    String addColumn(String wish, Type type, String meaning) {
        String column = sample.newName(wish);
        addedColumns.add(column + ": " + type + "  # " + meaning);
        return column;
    }

    /** Declares a column that is computed from others, and returns its name. */
    String addComputed(String wish, Type type, String expression) {
        String column = sample.newName(wish);
        expressions.put(expression, type);
        addedColumns.add(column + ": {type: " + type + ", compute: "
                + (expression.contains("'") ? Quoting.yaml(expression) : "'" + expression + "'") + "}");
        return column;
    }

    /** A drafted expression, which is taken on trust because a draft has no database. */
    Optional<Expression> expression(String text) {
        return Optional.ofNullable(expressions.get(text)).map(type -> new Expression(text, type, List.of()));
    }

    /** The input as {@code apply} would read it, with these lines under {@code file}. */
    Input read(List<String> settings) {
        return DefinitionReader.read(
                        "the draft",
                        kind() + "s:\n" + yaml(settings),
                        (owner, text, scope) -> expression(text).orElseThrow())
                .input(name);
    }

    /** The input, with these lines under {@code file}. */
    String yaml(List<String> settings) {
        List<String> lines = new ArrayList<>();
        lines.add("# From " + Words.count(sample.rows(), "row") + " of "
                + Quoting.comment(sample.parts.get(0).name())
                + (sample.parts.size() > 1 ? " and " + Words.count(sample.parts.size() - 1, "more file") : "") + ".");
        lines.addAll(roles);
        if (sample.times().findAny().isPresent()) {
            lines.add("zone: UTC  # of dates, and of times without an offset; for example Europe/Berlin");
        }
        if (!settings.isEmpty() || !fileSettings.isEmpty()) {
            lines.add("file:");
            Stream.concat(settings.stream(), fileSettings.stream()).forEach(setting -> lines.add("  " + setting));
        }
        lines.add("columns:");
        Stream.concat(sample.columns().stream().map(Profile::declaration), addedColumns.stream())
                .forEach(column -> lines.add("  " + column));
        return "  " + name + ":\n"
                + lines.stream().map(line -> "    " + line + "\n").collect(joining());
    }
}
