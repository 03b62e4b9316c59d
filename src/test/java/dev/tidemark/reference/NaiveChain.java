package dev.tidemark.reference;

import dev.tidemark.reference.Scenario.Operator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Pipelines that read pipelines. It reads what each one gives off its finished tables, and replays that as an ordinary
 * stream, with one empty row after each arrival index. Only those rows move the watermark, and publish corrections.
 */
public final class NaiveChain {
    static final Set<Operator> FIXED_WINDOWS = Set.of(Operator.TUMBLING, Operator.SLIDING, Operator.CALENDAR);

    private static final List<String> DECLARED =
            List.of("gone", "id", "source", "k", "tag", "v", "p", "t", "u", "promise", "arrived");

    /**
     * A row that is given at an index. Its cells also have its {@code _time} and {@code _id}, and say if it is {@code
     * _deleted}.
     */
    private record Given(long index, Row row) {}

    private final Scenario s;
    private final Tables tables;
    private final long count;

    /** The source index of each of the scenario's rows, and then the count of source events. */
    private final List<Long> indexes;

    /** The watermark after each source index. */
    private final List<Long> watermarks;

    private List<String> columns = new ArrayList<>(DECLARED);

    /** Set where one window can be given twice at an index: the columns by which such rows are ordered. */
    private List<String> orderedByKey;

    private NaiveChain(Scenario s, List<Long> indexes, List<Long> watermarks) {
        this.s = s;
        this.indexes = indexes;
        this.watermarks = watermarks;
        count = watermarks.size();
        tables = Reference.replay(s);
    }

    /** The tables of a scenario and of each of its readers. */
    public static List<Tables> replay(Scenario first) {
        Watermarks marks = new Watermarks(first);
        int count = first.events.size();
        NaiveChain level = new NaiveChain(
                first,
                LongStream.rangeClosed(0, count).boxed().toList(),
                IntStream.range(0, count).mapToObj(marks::after).toList());
        List<Tables> all = new ArrayList<>(List.of(level.tables));
        while (level.s.reader != null) {
            level = level.next();
            all.add(level.renumbered());
        }
        return all;
    }

    private NaiveChain next() {
        List<Given> given = given();
        Scenario reader = s.reader.copy();
        if (!reader.statesLate) {
            reader.allowed = reader.time != null || (s.backfill && hasWindows())
                    ? null
                    : s.operator == Operator.SORT ? (Long) 0L : s.allowed;
        }
        reader.time = Objects.requireNonNullElse(reader.time, "_time");
        reader.changes = s.changes || hasWindows();
        reader.idColumn = "_id";
        reader.deletedColumn = "_deleted";
        reader.events = new ArrayList<>();
        reader.givenWatermarks = new ArrayList<>();
        Long hold = hold();
        List<Long> marks = watermarks.stream()
                .map(mark -> mark == null || hold == null ? null : (Long) (mark - hold - reader.delay))
                .toList();
        List<Long> places = new ArrayList<>();
        for (long index = 0; index <= count; index++) {
            long now = index;
            Long before = index == 0 ? null : marks.get((int) index - 1);
            for (Row row : given.stream()
                    .filter(each -> each.index() == now)
                    .map(Given::row)
                    .sorted(order(reader.time))
                    .toList()) {
                reader.events.add(row);
                reader.givenWatermarks.add(before);
                places.add(index);
            }
            reader.events.add(new Row(Scenario.LEFT, 0, 0, Map.of()));
            reader.givenWatermarks.add(index == count ? before : marks.get((int) index));
            places.add(index);
        }
        places.add(count);
        NaiveChain next = new NaiveChain(reader, places, marks);
        next.columns = columns;
        next.orderedByKey = orderedByKey;
        return next;
    }

    private boolean hasWindows() {
        return s.operator == Operator.SESSION || FIXED_WINDOWS.contains(s.operator);
    }

    private Long hold() {
        if (s.operator != Operator.JOIN) {
            return 0L;
        }
        long reach = Math.max(s.joinType.equals("full") ? Math.max(s.high, -s.low) : s.high, 0);
        return s.joinType.equals("inner") ? (Long) reach : s.allowed == null ? null : (Long) (reach + s.allowed);
    }

    /** The sort is stable, so rows that are ordered by their key alone stay in the order in which they were given. */
    private Comparator<Row> order(String time) {
        List<String> compared =
                new ArrayList<>(List.of(orderedByKey == null || orderedByKey.contains(time) ? time : "window_end"));
        compared.addAll(orderedByKey == null ? columns : orderedByKey);
        Comparator<Row> order = (a, b) -> 0;
        for (String column : compared) {
            order = order.thenComparing(row -> row.get(column), Comparator.nullsFirst(NaiveChain::compare));
        }
        return order;
    }

    private static int compare(Object a, Object b) {
        if (a instanceof List<?> list) {
            return Arrays.compare(list.toArray(), ((List<?>) b).toArray(), Measures::compare);
        }
        return a instanceof Boolean flag ? flag.compareTo((Boolean) b) : Measures.compare(a, b);
    }

    /** Also works out the columns of those rows. */
    private List<Given> given() {
        if (hasWindows()) {
            return publications();
        }
        columns = Stream.of(
                        columns.stream(),
                        s.reads.stream().map(Scenario.Read::name),
                        Stream.ofNullable(s.operator == Operator.JOIN ? "their_id" : null))
                .flatMap(Function.identity())
                .toList();
        List<Given> given = new ArrayList<>();
        for (Tables.Trace traced : s.operator == Operator.NONE ? tables.trace() : List.<Tables.Trace>of()) {
            if (traced.outcome().equals("accepted")) {
                given.add(new Given(index(traced.index()), row(traced.index())));
            } else {
                tables.replacements().stream()
                        .filter(taken -> taken.index() == traced.index())
                        .forEach(taken -> given.add(new Given(
                                index(taken.index()), row(taken.replaces()).with("_deleted", true))));
            }
        }
        tables.ordered().stream()
                .filter(row -> row.released() != null)
                .forEach(row -> given.add(new Given(index(row.released()), row(row.index()))));
        for (Tables.Match match : tables.matches()) {
            if (match.decided() != null) {
                Row left = match.left() == null
                        ? new Row(Scenario.LEFT, 0, 0, Map.of("_time", time(match.right())))
                        : row(match.left());
                given.add(new Given(
                        match.decided(),
                        left.with(
                                "their_id",
                                match.right() == null
                                        ? null
                                        : s.events.get(match.right().intValue()).get("id"))));
            }
        }
        return given;
    }

    private List<Given> publications() {
        List<String> key = Stream.concat(Stream.of("window_start", "window_end"), s.groupBy.stream())
                .toList();
        columns = Stream.concat(
                        key.stream(), IntStream.range(0, s.measures.size()).mapToObj(i -> "a" + i))
                .toList();
        orderedByKey = s.operator == Operator.SESSION && s.givenWatermarks != null ? key : null;
        List<Given> given = new ArrayList<>();
        for (Tables.Publication published : tables.publications()) {
            List<Object> values = new ArrayList<>(
                    List.of(published.bounds().start(), published.bounds().end()));
            values.addAll(published.group());
            Map<String, Object> cells = new TreeMap<>(Map.of(
                    "_id",
                    new ArrayList<>(values),
                    "_time",
                    published.bounds().end() - 1,
                    "_deleted",
                    published.values() == null));
            values.addAll(published.values() == null ? List.of() : published.values());
            IntStream.range(0, values.size()).forEach(i -> cells.put(columns.get(i), values.get(i)));
            given.add(new Given(index(published.index()), new Row(Scenario.LEFT, 0, 0, cells)));
        }
        return given;
    }

    /** One of the scenario's rows, with what its lookups found. */
    private Row row(long position) {
        Row row = s.events.get((int) position);
        if (s.givenWatermarks == null) {
            row = row.with("arrived", row.arrival()).with("_id", s.changes ? row.get("id") : null);
        }
        List<Object> found = tables.enriched().stream()
                .filter(each -> each.index() == position)
                .findFirst()
                .orElseThrow()
                .found();
        for (int i = 0; i < s.reads.size(); i++) {
            row = row.with(s.reads.get(i).name(), found.get(2 * i));
        }
        return row.with("_time", time(position));
    }

    private long time(long position) {
        return tables.trace().get((int) position).time();
    }

    private Long index(Long position) {
        return position == null ? null : indexes.get(position.intValue());
    }

    /** A reader's tables, with source indexes in place of the positions of its rows. */
    private Tables renumbered() {
        Tables out = new Tables();
        for (Tables.Trace row : tables.trace()) {
            long index = index(row.index());
            if (!row.outcome().equals("end of index")) {
                out.trace()
                        .add(new Tables.Trace(
                                index,
                                row.time(),
                                row.before(),
                                index == count ? row.before() : watermarks.get((int) index),
                                row.outcome()));
            }
        }
        tables.rejects()
                .forEach(row -> out.rejects().add(new Tables.Reject(index(row.index()), row.reason(), row.window())));
        tables.enriched().forEach(row -> out.enriched().add(new Tables.Enriched(index(row.index()), row.found())));
        out.windows().addAll(tables.windows());
        tables.publications()
                .forEach(row -> out.publications()
                        .add(new Tables.Publication(
                                index(row.index()),
                                row.bounds(),
                                row.group(),
                                row.revision(),
                                row.values(),
                                row.previous(),
                                row.trigger(),
                                row.watermark(),
                                index(row.eventIndex()))));
        tables.ordered()
                .forEach(row -> out.ordered()
                        .add(new Tables.Ordered(index(row.index()), row.position(), index(row.released()))));
        tables.replacements()
                .forEach(row ->
                        out.replacements().add(new Tables.Replacement(index(row.index()), index(row.replaces()))));
        return out;
    }
}
