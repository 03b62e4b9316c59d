package dev.tidemark.reference;

import dev.tidemark.reference.Scenario.Operator;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Draws scenarios from a seed. All times and durations are a few ticks, so that rows land on every bound and on
 * either side of it.
 */
public final class Scenarios {
    private static final long HOUR = 3_600_000_000L;
    private static final List<String> KEYS = List.of("a", "b", "c");

    /** The last two are in one order by code point and in the other by UTF-16 unit. */
    private static final List<String> TAGS = List.of("", "x", "y", "skip", "bad", "\uFF5E", "\uD83C\uDF0A");

    /** Changes of clocks: ordinary ones, a skipped midnight, a repeated one, one back over midnight, a skipped day. */
    private static final List<String> CLOCK_CHANGES = List.of(
            "UTC 1970-01-01",
            "Asia/Kathmandu 1986-01-01",
            "Europe/Berlin 2024-03-31",
            "Europe/Berlin 2024-10-27",
            "America/Sao_Paulo 2018-11-04",
            "America/Havana 2023-11-05",
            "America/St_Johns 2006-10-29",
            "Pacific/Apia 2011-12-30");

    /**
     * How a scenario's small numbers become times and values.
     *
     * @param origin in ticks; a multiple of 60 keeps every grid in place
     * @param shift what is added to each {@code v}
     */
    public record Scale(long tick, long origin, long shift) {
        public static final Scale PLAIN = new Scale(1, 0, 0);
    }

    private final Random random;
    private final Scenario s = new Scenario();
    private final long shift;
    private long tick;
    private long origin;

    private Scenarios(long seed, Scale scale) {
        random = new Random(new SplittableRandom(seed).nextLong());
        tick = scale.tick();
        origin = scale.origin() * tick;
        shift = scale.shift();
    }

    public static Scenario draw(Operator operator, long seed) {
        return draw(operator, seed, Scale.PLAIN);
    }

    /** A calendar has its own tick and origin. */
    public static Scenario draw(Operator operator, long seed, Scale scale) {
        Scenarios draw = new Scenarios(seed, scale);
        draw.operator(operator);
        draw.timing();
        draw.lookups();
        draw.rows();
        return draw.s;
    }

    /** A scenario whose stream has changes. About half of its rows repeat, amend or delete an earlier one. */
    public static Scenario drawChanging(Operator operator, long seed) {
        Scenario s = draw(operator, seed);
        Random random = new Random(new SplittableRandom(~seed).nextLong());
        s.changes = true;
        s.dedup = false;
        s.backfill = false;
        s.hasRules |= random.nextInt(3) == 0;
        s.version = Arrays.asList(null, null, "v", "p", "u").get(random.nextInt(5));
        for (int i = 1; i < s.events.size(); i++) {
            Row fresh = s.events.get(i);
            Map<String, Object> cells = new TreeMap<>(fresh.cells());
            if (random.nextBoolean()) {
                cells = new TreeMap<>(
                        s.events.get(Math.max(0, i - 1 - random.nextInt(8))).cells());
                cells.remove("gone");
                for (String column : List.of("t", "u", "k", "tag", "v", "p")) {
                    if (random.nextInt(4) == 0) {
                        cells.compute(column, (name, was) -> fresh.get(name));
                    }
                }
            }
            if (random.nextInt(4) == 0) {
                cells.put("gone", random.nextInt(3) > 0);
            }
            s.events.set(i, new Row(fresh.input(), fresh.seq(), fresh.arrival(), cells));
        }
        return s;
    }

    /**
     * A scenario with a step that only streams whose rows never change can have: a self-join, a join that pairs rows as
     * they were known, or a lookup in its own stream. Calendar windows also get an offset, and perhaps a zone for each
     * row.
     */
    public static Scenario drawIntricate(Operator operator, long seed) {
        Scenarios draw = new Scenarios(~seed, Scale.PLAIN);
        Scenario s =
                operator == Operator.CALENDAR && draw.oneIn(2) ? drawChanging(operator, seed) : draw(operator, seed);
        if (operator == Operator.JOIN) {
            s.joinAsKnown = draw.oneIn(2);
            if (!draw.oneIn(4)) {
                s.match = draw.oneIn(2) ? List.of("u") : s.match;
                s.selfMatch = s.match.equals(List.of("u")) ? List.of("t") : s.match;
                s.events.replaceAll(row -> new Row(Scenario.LEFT, row.seq(), row.arrival(), row.cells()));
            }
        } else if (operator == Operator.CALENDAR) {
            s.dayOffset = draw.pick(List.of(0L, 0L, HOUR / 2, 5 * HOUR / 2, 7 * HOUR, -HOUR, -24 * HOUR, 30 * HOUR));
            s.zonePerRow = draw.oneIn(2);
            List<String> zones = Arrays.asList(
                    s.zone.getId(), s.zone.getId(), "Europe/Berlin", "Africa/Lagos", "Africa/Cairo", "Nowhere", null);
            s.events.replaceAll(row -> s.zonePerRow ? row.with("source", draw.pick(zones)) : row);
        }
        if (!s.changes && draw.oneIn(2)) {
            String at = draw.pick(List.of("event", "event", "latest", "u"));
            s.reads.add(new Scenario.Read(
                    "earlier",
                    null,
                    "k",
                    at,
                    draw.oneIn(2),
                    at.equals("latest") || draw.oneIn(2) ? null : draw.ticks(0, 8),
                    draw.oneIn(5),
                    draw.oneIn(2)));
        }
        return s;
    }

    /** A scenario with one to three readers, each of the one before. */
    public static Scenario drawChain(Operator operator, long seed) {
        Scenarios draw = new Scenarios(~seed, Scale.PLAIN);
        boolean mayChange = operator == Operator.NONE || NaiveChain.FIXED_WINDOWS.contains(operator);
        Scenario first = mayChange && draw.oneIn(2) ? drawChanging(operator, seed) : drawIntricate(operator, seed);
        Scenario last = first;
        boolean changes = first.changes;
        Scenario windows = null;
        for (int left = 1 + draw.random.nextInt(3); left > 0; left--) {
            windows = last.operator == Operator.SESSION || NaiveChain.FIXED_WINDOWS.contains(last.operator)
                    ? last
                    : windows;
            changes |= windows != null;
            last.reader = draw.reader(last, windows, changes);
            last = last.reader;
        }
        return first;
    }

    /** Takes the windows that the rows stand for, if they do. */
    private Scenario reader(Scenario upstream, Scenario windows, boolean changes) {
        Scenario reader = new Scenario();
        reader.operator = pick(
                changes
                        ? List.of(Operator.TUMBLING, Operator.TUMBLING, Operator.SLIDING, Operator.NONE)
                        : List.of(
                                Operator.TUMBLING,
                                Operator.SLIDING,
                                Operator.NONE,
                                Operator.SESSION,
                                Operator.SESSION,
                                Operator.SORT));
        reader.finish = upstream.finish && !oneIn(4);
        reader.delay = oneIn(2) ? 0 : ticks(0, 3);
        reader.size = ticks(1, 12);
        reader.slide = ticks(1, (int) reader.size);
        reader.gap = ticks(1, 5);
        boolean ofSessions = windows != null && windows.operator == Operator.SESSION;
        reader.statesLate = upstream.operator == Operator.NONE || oneIn(3);
        reader.allowed = ofSessions || oneIn(4) ? null : (Long) ticks(0, 5);
        reader.time = oneIn(4) ? (windows == null ? "u" : "window_start") : null;
        reader.hasRules = windows == null && oneIn(4);
        reader.groupBy =
                oneIn(3) ? List.of() : windows == null ? pick(List.of(List.of("k"), List.of("p"))) : windows.groupBy;
        String number = windows == null ? "v" : "a1";
        reader.measures = Stream.concat(
                        Stream.of(new Scenario.Measure("count", null, null), new Scenario.Measure("sum", number, null)),
                        Stream.generate(this::measure)
                                .limit(2)
                                .map(measure -> windows == null
                                        ? measure
                                        : new Scenario.Measure(
                                                measure.function(), pick(List.of("a0", "a1")), measure.fraction())))
                .toList();
        return reader;
    }

    /** Every sequence of up to four times from 0 to 4, under sizes 1 to 3, delays 0 to 2, finished and not. */
    public static List<Scenario> everySmallTumbling() {
        List<List<Long>> sequences = new ArrayList<>(List.of(List.of()));
        for (int i = 0; sequences.get(i).size() < 4; i++) {
            for (long time = 0; time <= 4; time++) {
                sequences.add(Stream.concat(sequences.get(i).stream(), Stream.of(time))
                        .toList());
            }
        }
        List<Scenario> all = new ArrayList<>();
        for (List<Long> times : sequences) {
            for (int settings = 0; settings < 3 * 3 * 2; settings++) {
                Scenario s = new Scenario();
                s.operator = Operator.TUMBLING;
                s.size = 1 + settings % 3;
                s.delay = settings / 3 % 3;
                s.finish = settings >= 9;
                for (long time : times) {
                    int i = s.events.size();
                    s.events.add(new Row(Scenario.LEFT, i + 1, i, Map.of("t", time, "v", 1L << i)));
                }
                all.add(s);
            }
        }
        return all;
    }

    private void operator(Operator operator) {
        s.operator = operator;
        if (operator == Operator.CALENDAR) {
            calendar();
        }
        s.finish = oneIn(3);
        s.hasRules = oneIn(4);
        s.allowed = oneIn(6) ? null : (Long) ticks(0, 5);
        s.backfill =
                List.of(Operator.TUMBLING, Operator.SLIDING, Operator.CALENDAR).contains(operator) && oneIn(3);
        s.size = ticks(1, 6);
        s.slide = ticks(1, (int) (s.size / tick));
        s.offset = oneIn(2) ? 0 : ticks(-7, 7);
        s.gap = ticks(1, 5);
        s.groupBy = pick(List.of(List.of(), List.of("k"), List.of("k"), List.of("p"), List.of("k", "source")));
        s.match = pick(List.of(List.of("k"), List.of("k"), List.of("p"), List.of("k", "source")));
        s.low = ticks(-4, 2);
        s.high = s.low + ticks(0, 6);
        s.joinType = pick(List.of("inner", "left", "full"));
        s.measures = Stream.concat(
                        s.measures.stream(), Stream.generate(this::measure).limit(4))
                .toList();
    }

    private void calendar() {
        String[] change = pick(CLOCK_CHANGES).split(" ");
        s.zone = ZoneId.of(change[0]);
        s.unit = pick(List.of("day", "day", "day", "week", "month", "quarter", "year"));
        tick = HOUR
                * Map.of("day", 4, "week", 24, "month", 120, "quarter", 360, "year", 1440)
                        .get(s.unit);
        origin = startOf(LocalDate.parse(change[1]));
    }

    private long startOf(LocalDate day) {
        return day.atStartOfDay(s.zone).toEpochSecond() * 1_000_000;
    }

    private Scenario.Measure measure() {
        String function = pick(List.of(
                "count count_distinct sum min max avg avg_exact first last percentile list stddev variance time_weighted_avg"
                        .split(" ")));
        boolean numeric = function.matches("sum|.*avg.*|stddev|variance");
        BigDecimal fraction = new BigDecimal(pick(List.of("0", "0.25", "0.5", "0.7", "0.95", "1")));
        return new Scenario.Measure(
                function,
                pick(numeric ? List.of("v", "p") : List.of("v", "p", "tag")),
                function.equals("percentile") ? fraction : null);
    }

    private void timing() {
        s.time = oneIn(6) ? pick(List.of("u", "u", "_arrived_at")) : "t";
        s.hasSource = oneIn(2);
        if (s.hasSource) {
            s.sources = oneIn(2) ? List.of() : pick(List.of(List.of("n"), List.of("n", "s"), List.of("n", "never")));
            s.offsets = oneIn(3) ? Map.of("s", ticks(-3, 3)) : Map.of();
        }
        s.promised = oneIn(6);
        s.delay = ticks(0, 3);
        s.batch = !s.promised && oneIn(5) ? 1 + random.nextInt(4) : null;
        s.idle = oneIn(2) ? ticks(0, 5) : null;
        s.maxAhead = oneIn(3) ? ticks(0, 4) : null;
        s.dedup = oneIn(2);
        s.dedupBy = oneIn(3) ? pick(List.of(List.of("k", "v"), List.of("p", "tag"))) : null;
        s.within = oneIn(3) ? null : ticks(0, 6);
    }

    private void lookups() {
        boolean timeline = s.operator == Operator.TIMELINE;
        if (!timeline && s.operator != Operator.NONE && !oneIn(4)) {
            return;
        }
        for (String name : List.of("places", "rates")) {
            boolean hasSince = !oneIn(6);
            s.tables.add(new Scenario.Table(name, hasSince, hasSince && oneIn(2), oneIn(2)));
        }
        for (int i = 0, count = timeline ? random.nextInt(3) : 1 + random.nextInt(2); i < count; i++) {
            Scenario.Table table = pick(s.tables);
            String at = timeline || oneIn(2) ? "event" : pick(List.of("latest", "u"));
            boolean ages = !timeline && table.hasSince() && !at.equals("latest") && oneIn(3);
            String match = i > 0 && oneIn(2) ? "found0" : timeline && oneIn(2) ? "label" : "k";
            s.reads.add(new Scenario.Read(
                    "found" + i,
                    table,
                    match,
                    at,
                    !timeline && oneIn(2),
                    ages ? ticks(0, 8) : null,
                    oneIn(4),
                    !timeline && oneIn(4)));
        }
        if (!s.reads.isEmpty() && oneIn(2)) {
            s.groupBy = List.of("found0");
        }
    }

    private void rows() {
        int count = random.nextInt(oneIn(10) ? 80 : 45);
        int disorder = pick(List.of(1, 4, 8, 14));
        long arrival = origin - 12 * tick;
        for (int seq = 1; seq <= count; seq++) {
            arrival += oneIn(12) ? ticks(3, 9) : ticks(0, 1);
            if (s.operator == Operator.TIMELINE || (!s.tables.isEmpty() && oneIn(3))) {
                s.versions.add(version(seq, arrival));
            } else {
                s.events.add(event(seq, arrival, disorder));
            }
        }
    }

    private Row event(int seq, long arrival, int disorder) {
        Map<String, Object> cells = new TreeMap<>();
        long time = arrival - ticks(-3, disorder);
        if (s.zone != null && oneIn(3)) {
            LocalDate day = LocalDate.ofInstant(Instant.ofEpochSecond(time / 1_000_000), s.zone);
            LocalDate first = s.unit.equals("day") || s.unit.equals("week") ? day : day.withDayOfMonth(1);
            time = startOf(first) + pick(List.of(-1L, 0L, HOUR / 2));
        }
        cells.put("t", time);
        mostly(cells, "u", arrival - ticks(-3, disorder));
        mostly(cells, "promise", arrival - ticks(-2, 6));
        mostly(cells, "id", "e" + (oneIn(3) ? seq - random.nextInt(8) : seq));
        mostly(cells, "source", pick(List.of("n", "s")));
        mostly(cells, "k", pick(KEYS.subList(0, 1 + random.nextInt(3))));
        mostly(cells, "tag", pick(TAGS));
        mostly(cells, "v", (oneIn(10) ? Long.MAX_VALUE / 2 : random.nextInt(7) - 3) + shift);
        mostly(cells, "p", new BigDecimal(pick(List.of("1", "1.0", "1.00", "-0.25", "0", "1000", "0.0000001"))));
        return new Row(pick(s.streams()), seq, arrival, cells);
    }

    private Row version(int seq, long arrival) {
        Scenario.Table table = pick(s.tables);
        Map<String, Object> cells = new TreeMap<>(Map.of("k", pick(KEYS.subList(0, 1 + random.nextInt(3)))));
        mostly(cells, "label", pick(KEYS));
        long since = arrival - ticks(-2, 10);
        if (table.hasSince()) {
            cells.put("since", since);
        }
        if (table.hasUntil() && !oneIn(3)) {
            cells.put("until", since + ticks(1, 10));
        }
        if (table.hasGone()) {
            mostly(cells, "gone", oneIn(5));
        }
        return new Row(table.name(), seq, arrival, cells);
    }

    private void mostly(Map<String, Object> cells, String column, Object value) {
        if (!oneIn(12)) {
            cells.put(column, value);
        }
    }

    private long ticks(int from, int to) {
        return (from + random.nextInt(to - from + 1)) * tick;
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
