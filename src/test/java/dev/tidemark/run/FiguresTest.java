package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Expressions in aggregates, metrics and the statistical aggregates, against PostgreSQL's own SQL on seeded rows. */
class FiguresTest {
    private static final String STREAM = """
            streams:
              s:
                id: id
                time: at
                columns: {id: integer, k: text, status: text, n: integer, amount: decimal, rate: decimal, at: timestamp}
            pipelines:
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void loadAndRun() {
        bench.rows("select setseed(0.25)");
        for (int night = 0; night < 2; night++) {
            bench.rows("""
                    insert into tidemark_in.s (id, k, status, n, amount, rate, at)
                    select i, 'k' || floor(power(random(), 3) * 30), (array['paid', 'open', null])[1 + floor(random() * 3)],
                           floor(random() * 4), case when random() < 0.9 then 1e9 + round(random()::numeric * 100, 3) end,
                           round(random()::numeric, 4), timestamptz '2026-03-27' + floor(i / 8.0 - random() * 90) * interval '15m'
                    from generate_series(%d, %d) as i""".formatted(night * 1500, night * 1500 + 1499));
            bench.run();
        }
    }

    private void assertSameRows(String ours, String theirs) {
        assertThat(bench.rows(ours)).hasSizeGreaterThan(50).containsExactlyInAnyOrderElementsOf(bench.rows(theirs));
    }

    @Test
    void aggregatesAndMetricsOfADayThatStartsAtSevenAgreeWithSql() {
        bench.apply(STREAM + """
                  p:
                    from: s
                    where: n > 0
                    window: {type: calendar, unit: day, zone: Europe/Berlin, offset: 7h}
                    group_by: [k]
                    aggregates:
                      gross: sum(amount * rate)
                      shares: sum(100 / n)
                      paid: count filter (where status = 'paid')
                      open_top: max(amount) FILTER (WHERE status in ('open', 'x)'))
                      middle: percentile(greatest(n, 2), 0.5) filter (where rate > 0.5)
                      latest: max(_event_time)
                      spread: stddev(amount)
                      squared: variance(amount)
                      level: time_weighted_avg(amount)
                    metrics:
                      per_paid: round(gross / paid, 6)
                      twice: 2 * per_paid
                      hours: extract(epoch from window_end - window_start) / 3600
                    late: {allowed: forever}
                """);
        loadAndRun();
        assertSameRows("""
                select window_start, k, gross, shares, paid, open_top, middle, latest, round(spread, 14), round(squared, 12),
                       round(level, 6), per_paid, twice, hours::int
                from tm_p.windows""", """
                with placed as (
                    select *, day at time zone 'Europe/Berlin' as start, (day + interval '1d') at time zone 'Europe/Berlin' as stop
                    from tidemark_in.s, lateral (
                        select date_trunc('day', at at time zone 'Europe/Berlin' - interval '7h') + interval '7h' as day) as days
                    where n > 0),
                held as (
                    select *, extract(epoch from lead(at, 1, stop) over (partition by k, start, amount is null order by at, _seq) - at)
                              as seconds
                    from placed),
                figures as (
                    select start, stop, k, sum(amount * rate) as gross, sum(100 / n) as shares,
                           count(*) filter (where status = 'paid') as paid, max(amount) filter (where status = 'open') as top,
                           percentile_disc(0.5) within group (order by greatest(n, 2)) filter (where rate > 0.5) as middle,
                           max(at) as latest, stddev_samp(round(amount, 30)) as spread, var_samp(round(amount, 30)) as squared,
                           sum(amount * seconds) / sum(seconds) filter (where amount is not null) as level
                    from held group by 1, 2, 3)
                select start, k, gross, shares, paid, top, middle, latest, round(spread, 14), round(squared, 12), round(level, 6),
                       round(gross / nullif(paid, 0), 6), 2 * round(gross / nullif(paid, 0), 6),
                       (extract(epoch from stop - start) / 3600)::int
                from figures""");
        assertThat(bench.rows("select distinct hours::int from tm_p.windows")).containsExactlyInAnyOrder("23", "24");
        assertThat(bench.rows("select from tm_p.windows where paid = 0 and per_paid is null and hours is not null"))
                .isNotEmpty();
        assertThat(
                        bench.rows(
                                "select distinct _previous_per_paid is not distinct from round(_previous_gross / nullif(_previous_paid, 0), 6) from tm_p.corrections"))
                .containsExactly("t");
        assertThat(bench.rows("select distinct _outcome from tm_p.trace"))
                .containsExactlyInAnyOrder("accepted", "filtered");
        assertThat(bench.rows("select sum(new_gross) - sum(old_gross) from tm_p.diff(1, 2) where _change = 'changed'"))
                .isEqualTo(
                        bench.rows(
                                "select sum(e.new_gross) from tm_p.diff_events(1, 2) as e join tm_p.diff(1, 2) as d using (window_start, k) where d._change = 'changed'"));
        assertThat(bench.rows("select from tm_p.diff(1, 2) where old_per_paid <> new_per_paid"))
                .isNotEmpty();
        assertThat(bench.tidemark("explain", "p", "--at", "2026-03-28T12:00Z", "--group", "k=k0")
                        .succeeded()
                        .out())
                .contains("_gross_input", "per_paid=");
        bench.tidemark("verify", "2").succeeded();
        bench.tidemark("rerun", "2").succeeded();
    }

    @Test
    void aSelfJoinAndALookupInTheStreamAgreeWithSql() {
        bench.apply(STREAM + """
                  pairs:
                    from: s
                    where: status = 'open'
                    join: {stream: s, where: n > 1, match: [k], between: [-1h, 0s], history: as_known, type: left, select: {other: id}}
                    late: {allowed: forever}
                  steps:
                    from: s
                    lookups: [{stream: s, match: [k], strict: true, max_age: 5h, select: {before: id}}]
                """);
        loadAndRun();
        assertSameRows("select id, other from tm_pairs.matches", """
                select l.id, r.id from tidemark_in.s as l
                left join tidemark_in.s as r on r.k = l.k and r.n > 1 and r.at between l.at - interval '1h' and l.at and r._seq < l._seq
                where l.status = 'open'""");
        assertSameRows(
                "select _event_id from tm_pairs.trace where _outcome = 'filtered'",
                "select id from tidemark_in.s where status is distinct from 'open' and n <= 1");
        assertSameRows("select id from tm_pairs.enriched", "select id from tidemark_in.s where status = 'open'");
        assertSameRows("select id, before from tm_steps.enriched", """
                select id, (select r.id from tidemark_in.s as r where r.k = l.k and r.at < l.at and r.at >= l.at - interval '5h'
                            order by r.at desc, r._seq desc limit 1)
                from tidemark_in.s as l""");
        assertThat(bench.rows("select distinct _cause from tm_steps.diff_events(2, 4)"))
                .containsExactlyInAnyOrder("new_event", "dimension");
        assertThat(bench.rows("select distinct _cause from tm_pairs.diff_events(1, 3)"))
                .containsExactly("new_event");
        for (String run : List.of("3", "4")) {
            bench.tidemark("verify", run).succeeded();
            bench.tidemark("rerun", run).succeeded();
            assertThat(bench.tidemark("explain", run.equals("3") ? "pairs" : "steps", "--event", "2000")
                            .succeeded()
                            .out())
                    .contains("Event 2000");
        }
    }

    @Test
    void aLookupInAStreamRewindsOnlyForARowThatEarlierEventsCouldHaveFound() {
        bench.apply(
                STREAM + "  p: {from: s, lookups: [{stream: s, match: [k], strict: true, select: {before: id}}]}\n");
        String resumed = "select resumed_index from tidemark.runs where is_current";
        bench.load("s", "id,k,status,n,amount,rate,at\n1,a,,,,,2026-01-01T01:00Z\n2,a,,,,,2026-01-01T03:00Z\n");
        bench.run();
        bench.load("s", "id,k,status,n,amount,rate,at\n3,a,,,,,2026-01-01T04:00Z\n1,a,,,,,2026-01-01T02:00Z\n");
        bench.run();
        assertThat(bench.value(resumed)).isEqualTo("2");

        // Without the first load, the second row of id 1 is a version.
        bench.tidemark("void", "1").succeeded();
        bench.run();
        assertThat(bench.rows("select id, before from tm_p.enriched")).containsExactlyInAnyOrder("3|1", "1|");

        bench.load("s", "id,k,status,n,amount,rate,at\n4,a,,,,,2026-01-01T03:30Z\n");
        assertThat(bench.run().out()).contains("s has new rows to look up from 2026-01-01T03:30:00Z");
        assertThat(bench.rows("select id, before from tm_p.enriched")).containsExactlyInAnyOrder("3|4", "1|", "4|1");
    }

    @Test
    void aFaultInAFilterIsToldInTheUsersOwnWords() {
        Reply refused = bench.tryApply(STREAM + """
                  p:
                    from: s
                    window: {type: tumbling, size: 1d}
                    aggregates: {total: sum(amount) filter (where n)}
                    late: {allowed: 0s}
                """);
        assertThat(refused.exited(2).err()).contains("'n' is integer, but a condition must be boolean");
    }

    @Test
    void anExpressionThatFailsInAnAggregateMakesItsRowInvalidAndApplyWarnsOfIntegerDivision() {
        Reply applied = bench.apply(STREAM + """
                  p:
                    from: s
                    window: {type: tumbling, size: 1d}
                    aggregates: {rows: count, ones: count filter (where n = 1), shares: sum(6 / n)}
                    metrics: {wrong: ones / rows, right: 'ones::numeric / rows'}
                    late: {allowed: 0s}
                """);
        assertThat(applied.err()).contains("'wrong' divides integers").doesNotContain("'right'");
        bench.load("s", "id,k,status,n,amount,rate,at\n1,,,0,,,2026-01-01\n2,,,1,,,2026-01-01\n3,,,2,,,2026-01-01\n");
        bench.run();
        assertThat(bench.value("select rows, shares, \"right\" = 0.5 from tm_p.windows"))
                .isEqualTo("2|9|t");
        assertThat(bench.value("select _event_id, _detail from tm_p.rejects")).isEqualTo("1|division by zero.");
    }
}
