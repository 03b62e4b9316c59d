package dev.tidemark.ingest.draft;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.InclusiveEnd;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.ingest.RowParser;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tries sets of columns as the key of a dimension, on the first rows of its sample. */
final class KeyTrial {
    private static final int MAX_ROWS = 200_000;

    /**
     * How a key's rows follow each other.
     *
     * @param ties the rows that nothing tells from an earlier one of their key: they share its start and version or, in
     *     a log, they insert the key while it exists
     * @param overlaps the versions that start before the one before them ends
     * @param gaps the versions that start after the one before them ends, by more than one step
     * @param meets the versions that start where the one before them ends
     * @param steps the versions that start one step after that
     */
    record Result(long keys, long ties, long overlaps, long gaps, long meets, Map<InclusiveEnd, Long> steps) {
        long links() {
            return meets + steps.values().stream().mapToLong(Long::longValue).sum();
        }

        /** Whether most versions start where the one before them ends. */
        boolean isChain() {
            return links() > gaps + overlaps + ties;
        }

        Optional<InclusiveEnd> inclusiveEnd() {
            return steps.entrySet().stream()
                    .filter(step -> meets == 0 && step.getValue() >= gaps)
                    .max(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey);
        }
    }

    /** A row, with a hash of each candidate's value. {@code change} is 1 for a log's insert, and -1 for its delete. */
    private record Version(int part, int position, long start, long end, long version, int change, long[] hashes) {}

    private final List<Profile> candidates;
    private final List<Version> rows = new ArrayList<>();
    private final Versioning versioning;
    private boolean hasFarEnd;

    KeyTrial(Sample sample, Versioning versioning, List<Profile> candidates) {
        this.candidates = candidates;
        this.versioning = versioning;
        List<Profile> columns = sample.columns();
        // Every column is read as the draft will declare it, but for a deletion's values.
        Input input = InputDraft.ofColumns(sample, candidates);
        Set<Long> seen = new HashSet<>();
        for (Sample.Part part : sample.parts) {
            int number = sample.parts.indexOf(part);
            try (Rows source = part.open().get()) {
                RowParser parser = new RowParser(input, part.name(), sample.settings, source, part.open(), List.of());
                for (Row row = source.next(); row != null && rows.size() < MAX_ROWS; row = source.next()) {
                    if (parser.parse(row)
                            && hasKey(parser.values(), columns)
                            && seen.add(hash(number + Arrays.toString(parser.values())))) {
                        add(number, column -> column == null ? null : parser.values()[columns.indexOf(column)]);
                    }
                }
            }
        }
        rows.sort(Comparator.comparingLong(Version::start)
                .thenComparingLong(Version::version)
                .thenComparingLong(Version::end));
    }

    /** A row without the likeliest candidate, such as a warehouse's "unknown" member, says nothing about the key. */
    private boolean hasKey(@Nullable Object[] values, List<Profile> columns) {
        return candidates.isEmpty() || values[columns.indexOf(candidates.get(0))] != null;
    }

    private void add(int part, Function<@Nullable Profile, @Nullable Object> value) {
        long end = instant(versioning.end(), value, Micros.FOREVER);
        hasFarEnd |= end >= Dimension.FAR_END && end != Micros.FOREVER;
        String operation = String.valueOf(value.apply(versioning.operation()));
        rows.add(new Version(
                part,
                rows.size(),
                instant(versioning.start(), value, Micros.BEGINNING),
                end >= Dimension.FAR_END ? Micros.FOREVER : end,
                hash(value.apply(versioning.version())),
                Versioning.INSERT.matcher(operation).matches()
                        ? 1
                        : Versioning.DELETE.matcher(operation).matches() ? -1 : 0,
                candidates.stream().map(value).mapToLong(KeyTrial::hash).toArray()));
    }

    private static long instant(
            @Nullable Profile column, Function<@Nullable Profile, @Nullable Object> value, long open) {
        if (column != null && value.apply(column) instanceof Long time) {
            return column.type() == Type.DATE ? Micros.midnight(time, ZoneOffset.UTC) : time;
        }
        return open;
    }

    /** An integer stands for itself, and so keeps its order. */
    private static long hash(@Nullable Object value) {
        return value instanceof Long number ? number : Hashing.komihash5_0().hashCharsToLong(String.valueOf(value));
    }

    long rows() {
        return rows.size();
    }

    /** Whether a version ends in the year 9999. */
    boolean hasFarEnd() {
        return hasFarEnd;
    }

    private static long identity(Version row, int[] positions) {
        long id = row.part;
        for (int position : positions) {
            id = Hashing.komihash5_0().hashLongLongToLong(id, row.hashes[position]);
        }
        return id;
    }

    /**
     * Whether a version of no length would replace one that has a length and the same start.
     *
     * @param order the integer column that would order them; null for the order of the file
     */
    boolean losesVersions(List<Profile> key, @Nullable Profile order) {
        int[] positions = key.stream().mapToInt(candidates::indexOf).toArray();
        ToLongFunction<Version> rank = row -> order == null ? row.position : row.hashes[candidates.indexOf(order)];
        return rows.stream()
                .collect(Collectors.groupingBy(row -> List.of(identity(row, positions), row.start)))
                .values()
                .stream()
                .anyMatch(tied -> tied.stream().anyMatch(row -> row.end > row.start)
                        && Collections.max(tied, Comparator.comparingLong(rank)).end <= tied.get(0).start);
    }

    /** Each file is judged alone, because a later one may restate an earlier one. */
    Result of(List<Profile> key, boolean byVersion) {
        int[] positions = key.stream().mapToInt(candidates::indexOf).toArray();
        Map<Long, Version> latest = new HashMap<>();
        Map<Long, Integer> existing = new HashMap<>();
        Map<InclusiveEnd, Long> steps = new EnumMap<>(InclusiveEnd.class);
        long ties = 0;
        long overlaps = 0;
        long gaps = 0;
        long meets = 0;
        for (Version row : rows) {
            long id = identity(row, positions);
            existing.merge(id, row.change, Integer::sum);
            Version last = latest.put(id, row);
            if (last == null || versioning.operation() != null) {
                continue;
            }
            if (last.start == row.start) {
                ties += last.end > last.start && !(byVersion && last.version != row.version) ? 1 : 0;
            } else if (versioning.end() != null) {
                Optional<InclusiveEnd> step = Stream.of(InclusiveEnd.values())
                        .filter(each -> each.after(last.end, ZoneOffset.UTC) == row.start)
                        .findFirst();
                step.ifPresent(each -> steps.merge(each, 1L, Long::sum));
                overlaps += last.end > row.start ? 1 : 0;
                meets += last.end == row.start ? 1 : 0;
                gaps += last.end < row.start && step.isEmpty() ? 1 : 0;
            }
        }
        ties += existing.values().stream()
                .mapToLong(inserts -> Math.max(0, inserts - 1))
                .sum();
        return new Result(latest.size(), ties, overlaps, gaps, meets, steps);
    }
}
