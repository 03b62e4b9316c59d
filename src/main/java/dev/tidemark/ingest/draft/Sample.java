package dev.tidemark.ingest.draft;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.FieldPath;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.Quantities;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The first rows of a table, or of files with the same columns, and what they show. */
final class Sample {
    static final int MAX_ROWS = 1_000_000;
    private static final int MAX_KEYS = 8;
    private static final int MAX_COLUMNS = 1000;

    /** An object with more keys than this is a map, and stays one JSON column. */
    private static final int MAX_FIELDS = 150;

    /** How much of the end of a parent's key may go into a name. */
    private static final int LONGEST_PARENT = 20;

    /** Words that name a nested field only together with its parent, as in {@code user.id}. */
    private static final Pattern VAGUE = Pattern.compile("id|name|type|value|version|code|key|number|unit");

    /** Parents that say nothing about their fields. */
    private static final Pattern WRAPPER =
            Pattern.compile("after|data|payload|properties|meta|metadata|header|headers|body|record|event");

    /** One file, or the table. */
    record Part(String name, Supplier<Rows> open) {}

    final List<Part> parts;
    final FileSettings settings;
    private final Map<FieldPath, Profile> profiles = new LinkedHashMap<>();
    private final Set<FieldPath> maps = new HashSet<>();
    private final Map<FieldPath, Integer> fieldCounts = new HashMap<>();
    private final Set<String> taken = new HashSet<>();
    private final Map<String, Type> declared;
    private int keys;
    private long rows;
    private Dialect dialect = Dialect.COMMAS;
    private boolean isLocal;
    private boolean hasHeader = true;
    private boolean isEnvelope;

    /** Reads the parts. The types are those that the source declares, by header. */
    Sample(List<Part> parts, Map<String, Type> declared, FileSettings settings) {
        this.parts = parts;
        this.declared = declared;
        this.settings = settings;
        for (int known = -1; known < maps.size(); ) {
            known = maps.size();
            read();
        }
        Set<FieldPath> parents = profiles.keySet().stream()
                .flatMap(path -> IntStream.range(1, path.steps().size())
                        .mapToObj(end -> new FieldPath(path.steps().subList(0, end))))
                .collect(Collectors.toSet());
        profiles.values().removeIf(column -> column.values() == 0 && parents.contains(column.path));
        if (profiles.isEmpty()) {
            throw TidemarkException.input(parts.get(0).name() + " has no columns to go by. Use a file with some rows.");
        }
        giveNames();
        columns().stream()
                .filter(column -> Vocabulary.UNIT.has(column.name())
                        && UnitProfile.common(column.words()).isPresent())
                .forEach(this::linkUnits);
    }

    /** A column of units belongs to the number that it is named after, or else to the one just before it. */
    private void linkUnits(Profile units) {
        List<Profile> columns = columns();
        columns.stream()
                .filter(column -> column.type().isNumber()
                        && column.unit().isEmpty()
                        && !Vocabulary.ID.has(column.name())
                        && column.values() <= units.values())
                .filter(column -> units.name().startsWith(column.name() + "_")
                        || columns.indexOf(column) + 1 == columns.indexOf(units))
                .min(Comparator.comparing(column -> !units.name().startsWith(column.name() + "_")))
                .ifPresent(column -> column.units.takeFrom(units));
    }

    /** Stops early on finding a map, after which it must start again. */
    private void read() {
        int known = maps.size();
        profiles.clear();
        fieldCounts.clear();
        keys = 0;
        rows = 0;
        Fields fields = new Fields(path -> maps.contains(path) || declared.containsKey(path.header()), this::add);
        for (Part part : parts) {
            try (Rows source = part.open().get()) {
                dialect = source.dialect();
                isLocal |= dialect == Dialect.LOCAL;
                hasHeader &= source.hasHeader();
                source.names().stream()
                        .filter(header -> !header.isBlank())
                        .forEach(header -> add(FieldPath.of(header), null));
                for (Row row = source.next();
                        row != null && rows < MAX_ROWS && known == maps.size();
                        row = source.next()) {
                    if (row.fault() == null) {
                        rows++;
                        fields.visit(row);
                    }
                }
            }
        }
        isEnvelope = fields.sawEnvelope();
    }

    private void add(FieldPath path, @Nullable Object cell) {
        Profile profile = profiles.get(path);
        if (profile == null) {
            FieldPath parent =
                    new FieldPath(path.steps().subList(0, path.steps().size() - 1));
            if (path.isNested()
                    && (fieldCounts.merge(parent, 1, Integer::sum) > MAX_FIELDS || profiles.size() == MAX_COLUMNS)) {
                maps.add(profiles.size() == MAX_COLUMNS ? FieldPath.of(path.header()) : parent);
                return;
            }
            profile = newProfile(path);
            profiles.put(path, profile);
        }
        if (cell != null && !settings.nulls().contains(cell.toString())) {
            profile.add(cell, path.isNested() ? Dialect.JSON : dialect);
        }
    }

    private Profile newProfile(FieldPath path) {
        if (profiles.size() == MAX_COLUMNS) {
            throw TidemarkException.input(parts.get(0).name() + " has more than the limit of "
                    + Words.count(MAX_COLUMNS, "column") + ". Write the definition with those that you need.");
        }
        String name = Quoting.name(path.last(), "column_" + (profiles.size() + 1), new HashSet<>());
        boolean mayBeKey = Vocabulary.MESSAGE_ID.has(name)
                || Vocabulary.EVENT_ID.rank(name) == 0
                || ((profiles.size() < 2 || Vocabulary.ID.has(name)) && keys++ < MAX_KEYS);
        return new Profile(path, name, declared.get(path.header()), mayBeKey, !hasHeader, settings.dateOrder());
    }

    /** A nested field is named by its own key or, if that is vague or taken, by its parents' too. */
    private void giveNames() {
        List<Profile> columns = columns();
        Comparator<Profile> turn = Comparator.comparing(
                        (Profile column) -> !column.path.steps().contains(Fields.AFTER) && column.path.isNested())
                .thenComparingInt(column -> column.path.steps().size());
        for (Profile column : columns.stream().sorted(turn).toList()) {
            List<String> steps = new ArrayList<>(column.path.steps());
            int last = steps.size() - 1;
            steps.set(
                    last,
                    column.unit().isPresent()
                            ? Quantities.ofHeader(steps.get(last)).rest()
                            : steps.get(last));
            for (int step = 0; step < last; step++) {
                steps.set(
                        step,
                        steps.get(step).substring(Math.max(0, steps.get(step).length() - LONGEST_PARENT)));
            }
            String otherwise = "column_" + (columns.indexOf(column) + 1);
            int from = last > 0
                            && VAGUE.matcher(column.name()).matches()
                            && !WRAPPER.matcher(steps.get(last - 1)).matches()
                    ? last - 1
                    : last;
            while (from > 0
                    && taken.contains(Quoting.name(
                            String.join("_", steps.subList(from, last + 1)), otherwise, new HashSet<>()))) {
                from--;
            }
            column.rename(Quoting.name(String.join("_", steps.subList(from, last + 1)), otherwise, taken));
        }
    }

    List<Profile> columns() {
        return List.copyOf(profiles.values());
    }

    Stream<Profile> times() {
        return columns().stream().filter(column -> column.type().isTime());
    }

    /** Whether a column is of the row itself, and not something that an envelope says about the change. */
    boolean isPayload(Profile column) {
        return !isEnvelope || column.path.steps().contains(Fields.AFTER);
    }

    boolean isEnvelope() {
        return isEnvelope;
    }

    /** Has a column of the row after a change be read, for a deletion, from the row before it. */
    void keepWhenDeleted(Profile column) {
        if (isEnvelope && isPayload(column)) {
            List<String> steps = new ArrayList<>(column.path.steps());
            steps.set(steps.indexOf(Fields.AFTER), Fields.BEFORE);
            column.alsoAt(new FieldPath(steps));
        }
    }

    boolean isTaken(String name) {
        return taken.contains(name);
    }

    /** A name for a column that the source lacks. */
    String newName(String wish) {
        return Quoting.name(wish, wish, taken);
    }

    long rows() {
        return rows;
    }

    boolean isLocal() {
        return isLocal;
    }

    boolean hasHeader() {
        return hasHeader;
    }

    /** Whether it is empty in one row of several at most, or one in a hundred. */
    boolean isNearlyAlwaysThere(Profile column) {
        return rows - column.values() <= (rows > 2 ? 1 : 0) + rows / 100;
    }

    boolean isAlwaysThere(Profile column) {
        return column.values() == rows;
    }
}
