package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Inclusive and open ends, versions of no length, {@code version} and missing keys, against the rules in plain SQL. */
class VersionsTest {
    private static final String YAML = """
            streams:
              s: {time: at, arrival: seen, columns: {n: integer, k: integer, at: timestamp, seen: timestamp}}
            dimensions:
              d:
                key: %s
                valid_from: since
                valid_to: until
                inclusive_end: %s
                version: rev
                deleted: gone
                arrival: seen
                zone: Europe/Berlin
                columns: {k: integer, v: integer, since: timestamp, until: timestamp, rev: decimal, gone: boolean, seen: timestamp}
            pipelines:
              spans: {from: d}
              p:
                from: s
                lookups:
                  - {dimension: d, select: {corrected: v}}
                  - {dimension: d, name: known, history: as_known, select: {known: v}}
              newest: {from: s, lookups: [{dimension: d, at: latest, select: {latest: v}}]}
            """;

    /** Takes the step, and then the condition on the key, the time, and the condition on the arrival. */
    private static final String EXPECTED = """
            (select case when gone is not true then v end
             from (select distinct on (since) * from tidemark_in.d where %2$s and %4$s
                   order by since, rev desc nulls last, _arrived_at desc, _seq desc) as standing
             where since <= %3$s and (until is null or until > '9999-01-01'
                   or date_trunc('%1$s', until at time zone 'Europe/Berlin') >= date_trunc('%1$s', %3$s at time zone 'Europe/Berlin'))
             order by _arrived_at desc, since desc limit 1)""";

    /** Takes the step and the night. The days span a change of the clocks. */
    private static final String NIGHT = """
            insert into tidemark_in.d (k, v, since, until, rev, gone, seen)
            select floor(random() * 3), floor(random() * 1000), since at time zone 'Europe/Berlin',
                   case floor(random() * 8) when 0 then null when 1 then '9999-12-31'
                        else since + (floor(random() * 4) - 1) * interval '1 %1$s' end at time zone 'Europe/Berlin',
                   nullif(floor(random() * 4), 0) / 2, random() < 0.1, timestamptz '2024-06-01Z' + (%2$d + random() * 1.5) * interval '1h'
            from (select timestamp '2024-03-26' + (%2$d * 2 + floor(random() * 5)) * interval '1 %1$s' as since from generate_series(1, 15)) as starts;
            insert into tidemark_in.s (n, k, at, seen)
            select %2$d * 100 + n, floor(random() * 3), (timestamp '2024-03-26' + (%2$d * 2 + random() * 3) * interval '1 %1$s') at time zone 'Europe/Berlin',
                   timestamptz '2024-06-01Z' + (%2$d + random()) * interval '1h'
            from generate_series(1, 60) as n""";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @CsvSource({"k, day, 0.1", "k, second, 0.2", "k, millisecond, 0.3", "[], day, 0.4"})
    void lookupsFollowTheRulesNightAfterNight(String key, String step, String seed) {
        bench.apply(YAML.formatted(key, step));
        bench.rows("select setseed(" + seed + ")");
        String sameKey = key.equals("k") ? "d.k = s.k" : "true";
        for (int night = 0; night < 4; night++) {
            bench.rows(String.format(Locale.ROOT, NIGHT, step, night));
            bench.run();

            assertThat(
                            bench.rows(
                                    "select n, corrected, known, latest from tm_p.enriched join tm_newest.enriched as newest using (n) order by n"))
                    .isEqualTo(bench.rows("select n, " + EXPECTED.formatted(step, sameKey, "s.at", "true") + ", "
                            + EXPECTED.formatted(step, sameKey, "s.at", "d.seen < s.seen") + ", "
                            + EXPECTED.formatted(step, sameKey, "timestamptz '9000-01-01'", "true")
                            + " from tidemark_in.s order by n"));
        }
        assertThat(bench.value("select count(corrected) between 50 and 239 from tm_p.enriched"))
                .isEqualTo("t");
        for (String pipeline : List.of("spans", "p")) {
            bench.tidemark("verify", "current", "--pipeline", pipeline).succeeded();
            bench.tidemark("diff", "previous", "current", "--pipeline", pipeline, "--events")
                    .exited(1);
            bench.tidemark("rerun", "current", "--pipeline", pipeline).succeeded();
        }
    }

    @Test
    void aVersionMayHaveNoLengthButNotLess() {
        bench.apply(YAML.formatted("k", "day"));
        String insert =
                "insert into tidemark_in.d (k, since, until, seen) values (1, '2024-05-10 00:00+02', '%s 00:00+02', now())";

        bench.rows(insert.formatted("2024-05-09"));

        assertThatThrownBy(() -> bench.rows(insert.formatted("2024-05-08"))).hasMessageContaining("_validity");
        bench.tryLoad("d", "k,v,since,until,rev,gone,seen\n1,1,2024-05-10,2024-05-08,,,2024-06-01\n")
                .failed(2, "before the start");
        bench.load("d", "k,v,since,until,rev,gone,seen\n2,1,2024-05-10,0001-01-01T00:00:00Z,,,2024-06-01\n");
        assertThat(bench.rows("select k from tidemark_in.d where until is null"))
                .containsExactly("2");
    }

    @Test
    void aLoadSaysWhenAVersionOfNoLengthHidesAnotherOrEndsSeemInclusive() {
        bench.apply("dimensions: {d: {key: k, valid_from: a, valid_to: b, columns: {k: integer, a: date, b: date}}}");

        assertThat(bench.load("d", "k,a,b\n1,2024-05-10,2024-05-10\n1,2024-05-10,\n")
                        .err())
                .contains("but differ")
                .doesNotContain("no length");
        assertThat(bench.load("d", "k,a,b\n1,2024-05-10,\n1,2024-05-10,2024-05-10\n")
                        .err())
                .contains("in 1 case that row has no length");
        bench.tryLoad("d", "k,a,b\n1,2024-05-10,2024-05-09\n").failed(2, "inclusive_end: day");
    }
}
