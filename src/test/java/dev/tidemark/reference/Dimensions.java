package dev.tidemark.reference;

import dev.tidemark.reference.Tables.Period;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a dimension holds for a key at a time, found by reading all its rows. */
final class Dimensions {
    private static final long FIRST = Long.MIN_VALUE;
    private static final long LAST = Long.MAX_VALUE;

    private Dimensions() {}

    static Row lookUp(Scenario s, Scenario.Read read, Row event, long eventTime) {
        Long at = switch (read.at()) {
            case "event" -> (Long) eventTime;
            case "latest" -> (Long) LAST;
            default -> event.time(read.at());
        };
        if (at == null) {
            return null;
        }
        List<Row> known = (read.table() == null ? firstOfEachId(s) : s.versions)
                .stream()
                        .filter(version -> !read.asKnown() || version.arrivedBefore(event))
                        .toList();
        long asked = read.strict() ? at - 1 : at;
        Row found = read.table() == null
                ? rowAt(known, event.get(read.match()), asked)
                : valueAt(known, read.table(), event.get(read.match()), asked);
        return found == null
                        || (read.maxAge() != null
                                && at - (read.table() == null ? found.time("t") : since(found)) > read.maxAge())
                ? null
                : found;
    }

    private static List<Row> firstOfEachId(Scenario s) {
        List<Row> own = s.events.stream()
                .filter(row -> row.input().equals(Scenario.LEFT))
                .toList();
        return own.stream()
                .filter(row -> row.get("id") == null
                        || own.stream()
                                .noneMatch(other -> other.arrivedBefore(row)
                                        && row.get("id").equals(other.get("id"))))
                .toList();
    }

    private static Row rowAt(List<Row> known, Object key, long at) {
        return known.stream()
                .filter(row -> key != null && key.equals(row.get("k")) && row.time("t") <= at)
                .reduce(null, (best, next) -> best == null || next.time("t") >= best.time("t") ? next : best);
    }

    private static Row valueAt(List<Row> known, Scenario.Table table, Object key, long at) {
        List<Row> own = known.stream()
                .filter(row -> row.input().equals(table.name()) && row.get("k").equals(key))
                .toList();
        Comparator<Row> bySince = Comparator.comparingLong(Dimensions::since);
        return own.stream()
                .filter(row -> own.stream().noneMatch(other -> since(other) == since(row) && row.arrivedBefore(other)))
                .filter(row -> since(row) <= at && (row.time("until") == null || at < row.time("until")))
                .max(table.hasUntil() ? Comparator.comparingLong(Row::arrival).thenComparing(bySince) : bySince)
                .filter(row -> !Boolean.TRUE.equals(row.get("gone")))
                .orElse(null);
    }

    private static long since(Row version) {
        return version.time("since") == null ? FIRST : version.time("since");
    }

    /** Cuts time at every bound of every row, asks about each piece, and joins equal neighbours. */
    static List<Period> timeline(Scenario s) {
        TreeSet<Long> cuts = new TreeSet<>(List.of(FIRST));
        s.versions.stream()
                .flatMap(row -> Stream.of(row.time("since"), row.time("until")))
                .filter(Objects::nonNull)
                .forEach(cuts::add);
        List<Period> periods = new ArrayList<>();
        for (Object key :
                s.versions.stream().map(row -> row.get("k")).distinct().toList()) {
            List<Object> previous = null;
            for (long cut : cuts) {
                List<Object> values = joinedAt(s, key, cut);
                if (values != null) {
                    Long from = cut == FIRST ? null : cut;
                    if (values.equals(previous)) {
                        from = periods.remove(periods.size() - 1).from();
                    }
                    periods.add(new Period(from, cuts.higher(cut), values));
                }
                previous = values;
            }
        }
        return periods;
    }

    private static List<Object> joinedAt(Scenario s, Object key, long at) {
        Row row = valueAt(s.versions, s.tables.get(0), key, at);
        if (row == null) {
            return null;
        }
        List<String> columns = new ArrayList<>(List.of("k", "label"));
        for (Scenario.Read read : s.reads) {
            Row other = valueAt(s.versions, read.table(), row.get(read.match()), at);
            if (other == null && read.rejects()) {
                return null;
            }
            row = row.with(read.name(), other == null ? null : other.get("label"));
            columns.add(read.name());
        }
        return row.values(columns);
    }
}
