package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The whole product, through its command line and views, against the queries that one would write by hand. */
class AgainstSqlTest {
    private static final String STREAM =
            "{time: t, arrival: arrived, columns: {id: integer, k: text, t: timestamp, arrived: timestamp}}";

    private static final String LOOKUP_DEFINITION = """
            streams:
              events: %s
            dimensions:
              steps:
                {key: [k], valid_from: since, deleted: gone, arrival: arrived,
                 columns: {k: text, label: integer, since: timestamp, gone: boolean, arrived: timestamp}}
              ranges:
                {key: [k], valid_from: since, valid_to: until, deleted: gone, arrival: arrived,
                 columns: {k: text, label: integer, since: timestamp, until: timestamp, gone: boolean, arrived: timestamp}}
            pipelines:
              p:
                from: events
                lookups:
            """.formatted(STREAM);

    private static final String LOOKUP = """
            with versions as (select * from tidemark_in.%1$s)
            select e.id, v.label, v._seq
            from tidemark_in.events e
            left join lateral (
                select * from versions d
                where d.k = e.k and d.since <= %2$s and %3$s and (%4$s or (d.arrived, d._seq) < (e.arrived, e._seq))
                  and not exists (
                      select from versions n
                      where n.k = d.k and n.since = d.since and (n.arrived, n._seq) > (d.arrived, d._seq)
                        and (%4$s or (n.arrived, n._seq) < (e.arrived, e._seq)))
                order by %5$s limit 1) v on v.gone is not true and %6$s
            order by e.id
            """;

    private static final String JOIN = """
            with arrivals as (
                select *, row_number() over w - 1 as i,
                       least(coalesce(max(t) filter (where side = 'l') over w, '-infinity'),
                             coalesce(max(t) filter (where side = 'r') over w, '-infinity')) - interval '2s' as mark
                from (select 'l' as side, * from tidemark_in.lefts union all select 'r', * from tidemark_in.rights) u
                window w as (order by arrived, _seq rows between unbounded preceding and 1 preceding)),
            timely as (select * from arrivals where t + interval '%4$ds' >= mark)
            select l.i, r.i, l.id, r.id
            from (select * from timely where side = 'l') l
            %1$s join (select * from timely where side = 'r') r
                on l.k = r.k and r.t between l.t + interval '%2$ds' and l.t + interval '%3$ds'
            order by 1, 2
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private final Random random = new Random(1);

    private record Read(String dimension, String history, String option) {
        String name() {
            return dimension + "_" + history + "_" + option.replaceAll("\\W", "");
        }

        String yaml() {
            return "      - {name: %1$s, dimension: %2$s, select: {%1$s: label}, history: %3$s, %4$s}\n"
                    .formatted(name(), dimension, history, option);
        }

        String sql() {
            String at = option.equals("at: latest") ? "'9999-01-01'" : "e.t";
            boolean ranges = dimension.equals("ranges");
            return LOOKUP.formatted(
                    dimension,
                    at,
                    ranges ? "(d.until is null or " + at + " < d.until)" : "true",
                    history.equals("corrected"),
                    ranges ? "d.arrived desc, d.since desc" : "d.since desc",
                    option.equals("max_age: 5s") ? "e.t - v.since <= interval '5s'" : "true");
        }
    }

    @Test
    void asOfLookupsAgreeWithALateralJoin() {
        List<Read> reads = new ArrayList<>();
        for (String dimension : List.of("steps", "ranges")) {
            for (String history : List.of("corrected", "as_known")) {
                Stream.of("at: event", "at: latest", "max_age: 5s")
                        .forEach(option -> reads.add(new Read(dimension, history, option)));
            }
        }
        bench.apply(LOOKUP_DEFINITION + reads.stream().map(Read::yaml).collect(Collectors.joining()));
        for (int load = 0; load < 2; load++) {
            insertVersions("steps", false);
            insertEvents("events", 200 * load);
            insertVersions("ranges", true);
        }

        bench.run();

        for (Read read : reads) {
            assertThat(bench.rows("select id, %1$s, _%1$s_seq from tm_p.enriched order by id".formatted(read.name())))
                    .as(read.name())
                    .isEqualTo(bench.rows(read.sql()))
                    .anyMatch(row -> row.endsWith("||"))
                    .anyMatch(row -> !row.endsWith("||"));
        }
    }

    private record Join(String type, int low, int high, int allowed) {
        String yaml() {
            return """
                      %s_join:
                        from: lefts
                        watermark: {delay: 2s}
                        join: {stream: rights, match: [k], between: [%ds, %ds], type: %1$s, select: {their_id: id}}
                        late: {allowed: %ds}
                    """.formatted(type, low, high, allowed);
        }
    }

    @Test
    void intervalJoinsAgreeWithAJoinOnBetween() {
        List<Join> joins = List.of(new Join("inner", -2, 3, 0), new Join("left", 1, 2, 4), new Join("full", -3, 0, 2));
        bench.apply("streams:\n  lefts: " + STREAM + "\n  rights: " + STREAM + "\npipelines:\n"
                + joins.stream().map(Join::yaml).collect(Collectors.joining()));
        for (int load = 0; load < 2; load++) {
            insertEvents("lefts", 200 * load);
            insertEvents("rights", 200 * load);
        }

        bench.run();

        for (Join join : joins) {
            String schema = "tm_" + join.type() + "_join";
            assertThat(bench.rows(
                            "select _left_index, _right_index, id, their_id from " + schema + ".matches order by 1, 2"))
                    .as(join.type())
                    .hasSizeGreaterThan(100)
                    .isEqualTo(bench.rows(JOIN.formatted(join.type(), join.low(), join.high(), join.allowed())));
            assertThat(bench.rows("select _reason from " + schema + ".rejects")).contains("late");
        }
    }

    private void insertEvents(String stream, int firstId) {
        insert(stream + " (id, k, t, arrived)", 200, i -> {
            int arrival = random.nextInt(100);
            String key = random.nextInt(15) == 0 ? "null" : key();
            return List.of(firstId + i, key, time(arrival - random.nextInt(12)), time(arrival));
        });
    }

    private void insertVersions(String dimension, boolean ranges) {
        insert(dimension + " (k, label, since, gone, arrived" + (ranges ? ", until)" : ")"), 60, i -> {
            int arrival = random.nextInt(25) * 4;
            int since = arrival - random.nextInt(6) * 3;
            List<Object> row =
                    new ArrayList<>(List.of(key(), random.nextInt(1000), time(since), i % 7 == 0, time(arrival)));
            if (ranges) {
                row.add(i % 5 == 0 ? "null" : time(since + 1 + random.nextInt(15)));
            }
            return row;
        });
    }

    private void insert(String table, int count, IntFunction<List<?>> row) {
        bench.rows(IntStream.range(0, count)
                .mapToObj(i -> row.apply(i).stream().map(Object::toString).collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", ", "insert into tidemark_in." + table + " values ", "")));
    }

    private String key() {
        return "'k" + random.nextInt(4) + "'";
    }

    private static String time(int seconds) {
        return "to_timestamp(" + seconds + ")";
    }
}
