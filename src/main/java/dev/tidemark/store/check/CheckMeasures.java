package dev.tidemark.store.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Check;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.Values;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.expression.ClockGuard;
import dev.tidemark.store.expression.Environment;
import dev.tidemark.store.expression.SqlText;
import dev.tidemark.store.result.ResultViews;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Measures one run's rows. Most checks are the share of rows that are "bad" in some way, in the span where that is
 * highest. A span ends at each instant at which a row arrived, and reaches back by {@code over}.
 */
final class CheckMeasures {
    /** Scale the median and the mean of absolute deviations to a normal distribution's standard deviation. */
    private static final String DEVIATION = "case when _mad > 0 then 1.4826 * _mad else 1.2533 * _mean_deviation end";

    private record Tally(long rows, long bad, @Nullable Instant spanEnd) {
        BigDecimal share(long part) {
            return BigDecimal.valueOf(part).divide(BigDecimal.valueOf(rows), MathContext.DECIMAL64);
        }

        /** Compares a part with a share of the rows, exactly. */
        int compare(long part, BigDecimal share) {
            return BigDecimal.valueOf(part).compareTo(share.multiply(BigDecimal.valueOf(rows)));
        }
    }

    private final Transaction transaction;
    private final Pipeline pipeline;
    private final int runId;
    private final Totals totals;
    private final Check check;

    CheckMeasures(Transaction transaction, Pipeline pipeline, int runId, Totals totals, Check check) {
        this.transaction = transaction;
        this.pipeline = pipeline;
        this.runId = runId;
        this.totals = totals;
        this.check = check;
    }

    Finding measure() {
        return switch (check.kind()) {
            case LATE -> outcomes("are late", Outcome.LATE, Outcome.BACKFILLED);
            case DUPLICATE -> outcomes("are duplicates", Outcome.DUPLICATE);
            case INVALID -> outcomes("are invalid", Outcome.INVALID);
            case DROPPED ->
                outcomes(
                        "are left out",
                        Outcome.LATE,
                        Outcome.DUPLICATE,
                        Outcome.MISSING,
                        Outcome.INVALID,
                        Outcome.FUTURE);
            case MISSING -> missing();
            case LAG -> lag();
            case COMPLETENESS -> completeness();
            case OUTLIERS -> outliers();
            case DRIFT -> drift();
            case AGREEMENT -> agreement();
            case SQL -> query();
        };
    }

    /** The whole run's counts are known already, so only spans cost a query. */
    private Finding outcomes(String words, Outcome... bad) {
        if (check.slides()) {
            String names = Stream.of(bad)
                    .map(outcome -> Sql.literal(Words.of(outcome)))
                    .collect(joining(", "));
            return atMost(worst(rows(Relation.TRACE), "_outcome in (" + names + ")"), words);
        }
        long count =
                Stream.of(bad).mapToLong(outcome -> totals.of(outcome).rows()).sum();
        Tally whole = new Tally(totals.of(Relation.TRACE).rows(), count, null);
        return atMost(Optional.of(whole).filter(tally -> tally.rows() >= check.minRows()), words);
    }

    private Finding missing() {
        String kept = pipeline.lookups().stream()
                .map(lookup -> " or " + Sql.name(lookup.version().name()) + " is null")
                .collect(joining(
                        "", "select _seq, true as _missed from " + view(Relation.ENRICHED) + " and (false", ")"));
        String rows = "select * from (" + rows(Relation.TRACE) + ") as t left join (" + kept + ") as m using (_seq)";
        return atMost(worst(rows, "_outcome = 'missing' or _missed"), "miss a lookup");
    }

    /** The 99th percentile is over the bound just when more than a hundredth of the rows, rounded down, are. */
    private Finding lag() {
        String rows =
                "select _arrived_at, extract(epoch from _arrived_at) - extract(epoch from _event_time) as _lag from ("
                        + rows(Relation.TRACE) + ") as t where _event_time is not null";
        Optional<Tally> worst = worst(rows, "_lag > " + check.bound().toPlainString());
        if (worst.isEmpty()) {
            return Finding.NOTHING_TO_JUDGE;
        }
        Instant end = worst.get().spanEnd();
        String span = end == null
                ? ""
                : " where _arrived_at > " + Sql.time(Micros.of(end) - check.over()) + " and _arrived_at <= "
                        + Sql.time(Micros.of(end));
        long rank = worst.get().rows() - worst.get().rows() / 100;
        BigDecimal seconds = (BigDecimal) fetch("select _lag from (" + rows + ") as r" + span
                        + " order by _lag desc offset " + (worst.get().rows() - rank) + " limit 1")
                .orElseThrow()
                .readPresent(Type.DECIMAL);
        String words = "the 99th percentile of arrival lag is " + duration(seconds) + "; at most "
                + duration(check.bound()) + " passes";
        return new Finding(seconds.compareTo(check.bound()) <= 0, seconds, end, words);
    }

    private static String duration(BigDecimal seconds) {
        return Micros.formatDuration(seconds.movePointRight(6).longValue());
    }

    private Finding completeness() {
        return check.subject().columns().stream()
                .flatMap(column -> worst(rows(Relation.ENRICHED), Sql.name(column.name()) + " is null").stream()
                        .map(tally -> completeness(column, tally)))
                .min(Comparator.comparing(Finding::passed).thenComparing(finding -> requireNonNull(finding.value())))
                .orElse(Finding.NOTHING_TO_JUDGE);
    }

    private Finding completeness(Column column, Tally tally) {
        long present = tally.rows() - tally.bad();
        String words = describe(tally, present, "have a value in " + column.name()) + "; at least "
                + Finding.percent(check.bound()) + " passes";
        return new Finding(tally.compare(present, check.bound()) >= 0, tally.share(present), tally.spanEnd(), words);
    }

    /** The median and the deviations are those of the whole run. */
    private Finding outliers() {
        String rows = String.format("""
                with numbers as (%s),
                     centre as (select percentile_disc(0.5) within group (order by _value) as _median from numbers),
                     distances as (select numbers.*, abs(_value - _median) as _distance from numbers, centre),
                     spread as (select percentile_disc(0.5) within group (order by _distance) as _mad,
                                       avg(_distance) as _mean_deviation from distances)
                select * from distances, spread""", numbers());
        String bad = "_distance > " + check.subject().margin().toPlainString() + " * " + DEVIATION;
        return atMost(
                worst(rows, bad),
                "are outliers in " + check.subject().columns().get(0).name());
    }

    private Finding drift() {
        String query = String.format(
                """
                select _arrived_at, case when before <> 0 then abs(now / before - 1) when now = 0 then 0 end as change,
                       round(before, 6), round(now, 6)
                from (select _arrived_at, sum(total) over span / sum(n) over span as now,
                             sum(total) over earlier / sum(n) over earlier as before,
                             least(sum(n) over span, coalesce(sum(n) over earlier, 0)) as fewest
                      from (select _arrived_at, count(*) as n, sum(_value) as total from (%s) as r group by 1) as instants
                      window span as (%s), earlier as (%s)) as spans
                where fewest >= %d order by change desc, 1 limit 1""", numbers(), frame(check.over(), 0), frame(2 * check.over(), check.over()), check.minRows());
        return fetch(query).map(this::drift).orElse(Finding.NOTHING_TO_JUDGE);
    }

    private Finding drift(RowReader row) {
        Instant end = Micros.toInstant(row.readTime());
        BigDecimal change = (BigDecimal) row.read(Type.DECIMAL);
        String words = "the mean of " + check.subject().columns().get(0).name() + " went from "
                + Values.text(Type.DECIMAL, row.readPresent(Type.DECIMAL)) + " to "
                + Values.text(Type.DECIMAL, row.readPresent(Type.DECIMAL)) + "; a change of at most "
                + Finding.percent(check.bound()) + " passes";
        return new Finding(change != null && change.compareTo(check.bound()) <= 0, change, end, words);
    }

    private Finding agreement() {
        transaction.execute(Environment.SETTINGS);
        ClockGuard clock = new ClockGuard(transaction);
        String left = "(" + clock.guarded(check.subject().expressions().get(0)) + ")::numeric";
        String right = "(" + clock.guarded(check.subject().expressions().get(1)) + ")::numeric";
        String bad = "coalesce(abs(" + left + " - " + right + ") > "
                + check.subject().margin().toPlainString() + ", " + left + " is distinct from " + right + ")";
        return atMost(worst(rows(Relation.ENRICHED), bad), "disagree");
    }

    private Finding query() {
        RowReader row = fetch("select count(*), min(left(to_json(_row.*)::text, 300)) from ("
                        + new SqlText(check.subject().query()) + ") as _row")
                .orElseThrow();
        long count = row.readLong();
        String words = "the query returned " + Words.count(count, "row")
                + (count == 0 ? "" : ", such as " + row.read(Type.TEXT));
        return new Finding(count == 0, BigDecimal.valueOf(count), null, words);
    }

    private Finding atMost(Optional<Tally> worst, String words) {
        return worst.map(tally -> new Finding(
                        tally.compare(tally.bad(), check.bound()) <= 0,
                        tally.share(tally.bad()),
                        tally.spanEnd(),
                        describe(tally, tally.bad(), words) + "; at most " + Finding.percent(check.bound())
                                + " passes"))
                .orElse(Finding.NOTHING_TO_JUDGE);
    }

    private static String describe(Tally tally, long part, String words) {
        return Words.number(part) + " of " + Words.count(tally.rows(), "row") + " ("
                + Finding.percent(tally.share(part)) + ") " + words;
    }

    /** The span, or the whole run, with the highest share of bad rows; none if all have too few rows. */
    private Optional<Tally> worst(String rows, String bad) {
        String counts = "count(*) as n, count(*) filter (where " + bad + ") as bad from (" + rows + ") as r";
        String spans = check.slides()
                ? "select sum(n) over span as n, sum(bad) over span as bad, _arrived_at from (select _arrived_at, "
                        + counts + " group by 1) as instants window span as (" + frame(check.over(), 0) + ")"
                : "select null::timestamptz as _arrived_at, " + counts;
        return fetch("select n::bigint, bad::bigint, _arrived_at from (" + spans + ") as spans where n >= "
                        + check.minRows() + " order by bad::numeric / n desc, n desc, _arrived_at limit 1")
                .map(row -> new Tally(
                        row.readLong(), row.readLong(), row.isNull() ? null : Micros.toInstant(row.readTime())));
    }

    /** The arrivals less than {@code from}, and at least {@code to}, before the current one. */
    private static String frame(long from, long to) {
        return "order by _arrived_at range between interval '" + (from - 1) + " us' preceding and interval '" + to
                + " us' preceding";
    }

    private String numbers() {
        String column = Sql.name(check.subject().columns().get(0).name());
        return "select " + (check.slides() ? "_arrived_at, " : "") + column + "::numeric as _value from ("
                + rows(Relation.ENRICHED) + ") as e where " + column + " is not null";
    }

    /** A relation's rows in this run, with {@code _arrived_at} if the check reads it. */
    private String rows(Relation relation) {
        boolean needsArrival = check.slides()
                || check.kind() == Check.Kind.LAG
                || check.subject().columns().contains(pipeline.from().arrivedAt())
                || check.subject().expressions().stream()
                        .anyMatch(side -> side.columns().contains(Column.ARRIVED_AT));
        String rows = "select * from " + view(relation);
        String arrivals = pipeline.streams().stream()
                .map(stream -> "select _seq, _arrived_at from " + Sql.table(stream))
                .collect(joining(" union all "));
        return needsArrival ? "select * from (" + rows + ") as v join (" + arrivals + ") as a using (_seq)" : rows;
    }

    private String view(Relation relation) {
        return ResultViews.schema(pipeline.name()) + "." + relation + "_by_run where _run_id = " + runId;
    }

    private Optional<RowReader> fetch(String query) {
        List<byte[]> rows = new ArrayList<>();
        transaction.copyOut(query).forEach(rows::add);
        return rows.stream().findFirst().map(row -> RowReader.atField(row, 0));
    }
}
