package dev.tidemark.ingest.draft;

import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * Chooses a dimension's natural key. It starts from the column whose name most suggests one, and adds others until no
 * two rows share a key and a start.
 */
final class KeyChoice {
    private static final int MAX_CANDIDATES = 12;
    private static final int MAX_KEY_COLUMNS = 5;

    private final String table;
    private final Versioning versioning;
    private final List<Profile> candidates;
    private final KeyTrial trial;
    private final Map<List<Profile>, KeyTrial.Result> tried = new HashMap<>();
    private final List<String> considered = new ArrayList<>();
    private boolean byVersion;
    private final List<Profile> key;

    /** Takes the name of the table, and its primary key if that is known to be the key. */
    KeyChoice(String table, Sample sample, Versioning versioning, List<Profile> known) {
        this.table = table;
        this.versioning = versioning;
        List<Profile> likely = sample.columns().stream()
                .filter(column ->
                        sample.isNearlyAlwaysThere(column) && sample.isPayload(column) && !versioning.has(column))
                .filter(column -> column.type() == Type.TEXT
                        || (column.type() == Type.INTEGER && (isId(column) || !Vocabulary.VALUE.has(column.name()))))
                .sorted(Comparator.comparingInt(this::rank)
                        .thenComparing(column -> !sample.isAlwaysThere(column))
                        .thenComparing(column -> column.distinct() == 1))
                .limit(MAX_CANDIDATES)
                .toList();
        // Without a start, a dimension is of no use unless it has a key.
        candidates = !known.isEmpty()
                ? known
                : likely.isEmpty() && versioning.start() == null
                        ? sample.columns().subList(0, 1)
                        : likely;
        trial = new KeyTrial(sample, versioning, candidates);
        byVersion = versioning.isLog() && versioning.version() != null;
        key = known.isEmpty()
                ? sample.columns().stream().filter(choose()::contains).toList()
                : known;
    }

    private static boolean isId(Profile column) {
        return Vocabulary.ID.has(column.name());
    }

    /** An id that never repeats may be of a version, and not of the thing that has the versions. */
    private boolean mayBeSurrogate(Profile column) {
        return versioning.start() != null
                && !versioning.isLog()
                && Vocabulary.SURROGATE.has(column.name())
                && column.repeats() <= 0;
    }

    private int rank(Profile column) {
        if (!isId(column)) {
            return column.type() == Type.TEXT ? 4 : 5;
        }
        if (mayBeSurrogate(column)) {
            return 3;
        }
        String stem = column.name().replaceFirst("_?[a-z]+$", "").replaceFirst("y$", "");
        return column.name().equals("id") || (!stem.isEmpty() && table.contains(stem)) ? 1 : 2;
    }

    private KeyTrial.Result result(List<Profile> columns) {
        return tried.computeIfAbsent(columns, first -> trial.of(columns, byVersion));
    }

    private boolean repeats(Profile column) {
        return result(List.of(column)).keys() < trial.rows();
    }

    private List<Profile> choose() {
        boolean hasId = candidates.stream().anyMatch(column -> rank(column) < 3);
        if (candidates.isEmpty() || (versioning.start() != null && !hasId && isOneSeries())) {
            return List.of();
        }
        Profile first = first();
        candidates.stream()
                .filter(column -> !column.equals(first) && mayBeSurrogate(column))
                .forEach(column -> considered.add(column.name() + ", which seems to number the versions"));
        List<Profile> alone = List.of(first);
        if (faults(alone) == 0) {
            return alone;
        }
        Optional<List<Profile>> wider = widen(alone, KeyChoice::isId, this::faults);
        if (wider.isEmpty() && versioning.version() != null && !byVersion) {
            byVersion = true;
            tried.clear();
        }
        List<Profile> chosen = wider.or(() -> widen(alone, any -> true, this::faults))
                .or(() -> widen(alone, any -> true, columns -> result(columns).ties()))
                .orElse(alone);
        if (!chosen.equals(alone)) {
            considered.add(first.name() + " alone, under which " + Words.count(faults(alone), "row") + " would clash");
        }
        return chosen;
    }

    /** Whether the rows seem to be the versions of one thing, such as a tax rate. */
    private boolean isOneSeries() {
        KeyTrial.Result whole = result(List.of());
        if (versioning.end() != null) {
            return whole.ties() + whole.overlaps() == 0
                    && whole.isChain()
                    && candidates.stream()
                            .allMatch(column -> result(List.of(column)).links() < whole.links());
        }
        return whole.ties() == 0
                && !versioning.isLog()
                && candidates.stream()
                        .allMatch(column -> column.type() == Type.INTEGER && !isId(column) && !repeats(column));
    }

    private Profile first() {
        Profile best = candidates.get(0);
        if (versioning.start() == null && !versioning.isLog()) {
            return candidates.stream()
                    .filter(column -> !repeats(column) && (isId(column) || !isId(best)))
                    .findFirst()
                    .orElse(best);
        }
        return repeats(best) || versioning.end() == null
                ? best
                : candidates.stream()
                        .filter(column -> result(List.of(column)).isChain())
                        .findFirst()
                        .orElse(best);
    }

    private long faults(List<Profile> columns) {
        return result(columns).ties() + result(columns).overlaps();
    }

    /**
     * Adds the column that helps most, until no fault is left. One that never repeats would hide faults, not mend them.
     */
    private Optional<List<Profile>> widen(
            List<Profile> start, Predicate<Profile> allowed, ToLongFunction<List<Profile>> faults) {
        List<Profile> columns = start;
        while (faults.applyAsLong(columns) > 0) {
            List<Profile> narrower = columns;
            Optional<List<Profile>> best = candidates.stream()
                    .filter(column -> allowed.test(column) && !narrower.contains(column) && repeats(column))
                    .map(column ->
                            Stream.concat(narrower.stream(), Stream.of(column)).toList())
                    .filter(wider ->
                            wider.size() <= MAX_KEY_COLUMNS && faults.applyAsLong(wider) < faults.applyAsLong(narrower))
                    .min(Comparator.comparingLong(faults)
                            .thenComparingLong(wider -> result(wider).keys()));
            if (best.isEmpty()) {
                return Optional.empty();
            }
            columns = best.get();
        }
        return Optional.of(columns);
    }

    List<Profile> key() {
        return key;
    }

    KeyTrial.Result result() {
        return result(key);
    }

    long rowsChecked() {
        return trial.rows();
    }

    /** Whether the rows are plainly versions, and not events that have a start and an end. */
    boolean looksLikeHistory() {
        return trial.hasFarEnd() || result().isChain();
    }

    /** Whether the {@code version} is needed, or may be, to order rows with one key and start. */
    boolean usesVersion() {
        return byVersion;
    }

    /** Whether, in the order of the file, a version of no length would replace one that has a length. */
    boolean losesVersions() {
        return versioning.end() != null && trial.losesVersions(key, null);
    }

    /** A column that numbers the versions, so that none is lost. */
    Optional<Profile> serialNumber() {
        return candidates.stream()
                .filter(column -> column.type() == Type.INTEGER
                        && mayBeSurrogate(column)
                        && !key.contains(column)
                        && !trial.losesVersions(key, column))
                .findFirst();
    }

    /** The other keys that were considered, each with the reason against it if there is one. */
    List<String> considered() {
        return Stream.concat(
                        considered.stream(),
                        candidates.stream()
                                .filter(column -> isId(column) && !key.contains(column) && !mayBeSurrogate(column))
                                .map(Profile::name))
                .toList();
    }
}
