package dev.tidemark.store.check;

import static dev.tidemark.store.generated.Tables.PIPELINES;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Check;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.expression.ClockGuard;
import dev.tidemark.store.expression.ExpressionSettings;
import dev.tidemark.store.expression.SqlText;
import dev.tidemark.store.result.EventRows;
import dev.tidemark.store.result.Layout;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Measures one run's rows for one check. Most checks count the rows that are "bad" in some way, in the span where their
 * share is highest. A span ends at each instant at which a row arrived, and reaches back by the check's {@code over}.
 */
public final class CheckQueries {
    /**
     * Estimates a standard deviation from the median absolute deviation or, if that is 0, from the mean absolute
     * deviation. The factors are those for a normal distribution.
     */
    private static final String DEVIATION = "case when _mad > 0 then 1.4826 * _mad else 1.2533 * _mean_deviation end";

    /**
     * The rows of a span, and how many of them are bad.
     *
     * @param spanEnd its last arrival; none for the whole run
     */
    public record Tally(long rows, long bad, @Nullable Instant spanEnd) {}

    /** The 99th percentile of arrival lag, in the span where it is worst. */
    public record Lag(BigDecimal seconds, @Nullable Instant spanEnd) {}

    /**
     * The span whose mean is furthest from that of the span before.
     *
     * @param change as a share of the earlier mean; none if that was 0
     */
    public record Drift(Instant spanEnd, @Nullable BigDecimal change, BigDecimal before, BigDecimal now) {}

    /** What a check's own query returned: how many rows, and one of them as JSON. */
    public record Returned(long rows, @Nullable String example) {}

    private final Transaction transaction;
    private final Pipeline pipeline;
    private final EventRows events;
    private final int runId;
    private final Check check;

    public CheckQueries(Transaction transaction, PipelineVersion version, int runId, Check check) {
        this.transaction = transaction;
        pipeline = version.pipeline();
        events = Layout.of(version).events();
        this.runId = runId;
        this.check = check;
    }

    /** Refuses a pipeline's queries if PostgreSQL cannot plan them. Its views must exist by now. */
    public static void validate(Transaction transaction, Pipeline pipeline) {
        for (Check check : pipeline.runPolicy().checks()) {
            try {
                if (check.kind() == Check.Kind.SQL) {
                    transaction.execute("explain select from ("
                            + new SqlText(check.subject().query()) + ") as _row");
                }
            } catch (TidemarkException failure) {
                boolean malformed = failure.kind() == TidemarkException.Kind.INPUT;
                if (!malformed && !Failures.state(failure).matches("(0A|22|3F|42).*")) {
                    throw failure;
                }
                throw TidemarkException.input(
                        "The query of the check " + pipeline.name() + "." + check.name()
                                + (malformed ? " " : " is wrong: ") + Failures.message(failure)
                                + " Nothing was changed.",
                        failure);
            }
        }
    }

    /**
     * Runs read-only work with this run temporarily made current, so that a check's SQL sees it in the ordinary views.
     * The change is made inside a savepoint, which is rolled back afterwards.
     */
    public <T> T asIfCurrent(Supplier<T> work) {
        transaction.execute("savepoint before_check");
        transaction
                .sql()
                .update(PIPELINES)
                .set(PIPELINES.CURRENT_RUN_ID, runId)
                .where(PIPELINES.NAME.eq(pipeline.name()))
                .execute();
        transaction.execute("set local transaction_read_only = on");
        T result = work.get();
        transaction.execute("rollback to before_check; release before_check");
        return result;
    }

    public Optional<Tally> outcomes(Outcome... bad) {
        String names =
                Stream.of(bad).map(outcome -> Sql.literal(Words.of(outcome))).collect(joining(", "));
        return worst(rows(Relation.TRACE), "_outcome in (" + names + ")");
    }

    public Optional<Tally> missedLookups() {
        List<ResultColumn> versions = pipeline.plan().columns(Relation.ENRICHED, List.of(Role.LOOKUP_VERSION));
        String missed = versions.stream()
                .map(version -> " or " + Sql.name(version.name()) + " is null")
                .collect(joining("", "(false", ")"));
        // Where rows change, a late row may be a deletion, which is never looked up.
        String lookedUp = pipeline.followsChanges() ? "'accepted'" : "'accepted', 'late', 'backfilled'";
        return worst(
                rows(Relation.TRACE, versions),
                "_outcome = 'missing' or _outcome in (" + lookedUp + ") and _stream = "
                        + Sql.literal(pipeline.from().name()) + " and " + missed);
    }

    /**
     * Finds the 99th percentile of arrival lag in the worst span. The percentile exceeds the bound exactly when more
     * than 1% of the rows (rounded down) do, so the span is chosen by its share of such rows.
     */
    public Optional<Lag> lag() {
        String rows =
                "select _arrived_at, extract(epoch from _arrived_at) - extract(epoch from _event_time) as _lag from ("
                        + rows(Relation.TRACE) + ") as t where _event_time is not null";
        return worst(rows, "_lag > " + check.bound().toPlainString()).map(worst -> {
            Instant end = worst.spanEnd();
            String span = end == null
                    ? ""
                    : " where _arrived_at > " + Sql.time(Micros.of(end) - check.over()) + " and _arrived_at <= "
                            + Sql.time(Micros.of(end));
            RowReader row = fetch("select _lag from (" + rows + ") as r" + span + " order by _lag desc offset "
                            + worst.rows() / 100 + " limit 1")
                    .orElseThrow();
            return new Lag((BigDecimal) row.readPresent(Type.DECIMAL), end);
        });
    }

    public Optional<Tally> nulls(Column column) {
        return worst(rows(Relation.ENRICHED), Sql.name(column.name()) + " is null");
    }

    /** Counts the values that are far from the median. The median and the deviation are taken over the whole run. */
    public Optional<Tally> outliers() {
        String rows = String.format("""
                with numbers as (%s),
                     centre as (select percentile_disc(0.5) within group (order by _value) as _median from numbers),
                     distances as (select numbers.*, abs(_value - _median) as _distance from numbers, centre),
                     spread as (select percentile_disc(0.5) within group (order by _distance) as _mad,
                                       avg(_distance) as _mean_deviation from distances)
                select * from distances, spread""", numbers());
        String bad = "_distance > " + check.subject().margin().toPlainString() + " * " + DEVIATION;
        return worst(rows, bad);
    }

    public Optional<Drift> drift() {
        String query = String.format(
                """
                select _arrived_at, case when before <> 0 then abs(now / before - 1) when now = 0 then 0 end as change,
                       round(before, 6), round(now, 6)
                from (select _arrived_at, now_total / nullif(now_n, 0) as now, before_total / nullif(before_n, 0) as before
                      from (%s) as spans where least(now_n, before_n) >= %d) as means
                order by change desc, 1 limit 1""",
                SlidingSums.withSpanBefore(
                        "select _arrived_at, count(*) as n, sum(_value) as total from (" + numbers()
                                + ") as r group by 1",
                        check.over(),
                        List.of("n", "total")),
                check.minRows());
        return fetch(query)
                .map(row -> new Drift(
                        Micros.toInstant(row.readTime()),
                        (BigDecimal) row.read(Type.DECIMAL),
                        (BigDecimal) row.readPresent(Type.DECIMAL),
                        (BigDecimal) row.readPresent(Type.DECIMAL)));
    }

    public Optional<Tally> disagreements() {
        transaction.execute(ExpressionSettings.SETTINGS);
        ClockGuard clock = new ClockGuard(transaction);
        String left = "(" + clock.guarded(check.subject().expressions().get(0)) + ")::numeric";
        String right = "(" + clock.guarded(check.subject().expressions().get(1)) + ")::numeric";
        String bad = "coalesce(abs(" + left + " - " + right + ") > "
                + check.subject().margin().toPlainString() + ", " + left + " is distinct from " + right + ")";
        return worst(rows(Relation.ENRICHED), bad);
    }

    public Returned ownQuery() {
        RowReader row = fetch("select count(*), min(left(to_json(_row.*)::text, 300)) from ("
                        + new SqlText(check.subject().query()) + ") as _row")
                .orElseThrow();
        return new Returned(row.readLong(), (String) row.read(Type.TEXT));
    }

    /** The span, or the whole run, with the highest share of bad rows; none if all have too few rows. */
    private Optional<Tally> worst(String rows, String bad) {
        String counts = "count(*) as n, count(*) filter (where " + bad + ") as bad from (" + rows + ") as r";
        String spans = check.slides()
                ? "select now_n as n, now_bad as bad, _arrived_at from ("
                        + SlidingSums.of(
                                "select _arrived_at, " + counts + " group by 1", check.over(), List.of("n", "bad"))
                        + ") as sums"
                : "select null::timestamptz as _arrived_at, " + counts;
        return fetch("select n::bigint, bad::bigint, _arrived_at from (" + spans + ") as spans where n >= "
                        + check.minRows() + " order by bad::numeric / n desc, n desc, _arrived_at limit 1")
                .map(row -> new Tally(
                        row.readLong(), row.readLong(), row.isNull() ? null : Micros.toInstant(row.readTime())));
    }

    private String numbers() {
        String column = Sql.name(check.subject().columns().get(0).name());
        return "select " + (check.slides() ? "_arrived_at, " : "") + column + "::numeric as _value from ("
                + rows(Relation.ENRICHED) + ") as e where " + column + " is not null";
    }

    /** A relation's rows in this run, with {@code _arrived_at} if the check reads it. */
    private String rows(Relation relation) {
        return rows(relation, List.of());
    }

    private String rows(Relation relation, List<ResultColumn> more) {
        boolean needsArrival = check.slides()
                || check.kind() == Check.Kind.LAG
                || check.subject().columns().contains(pipeline.from().arrivedAt())
                || check.subject().expressions().stream()
                        .anyMatch(side -> side.columns().contains(Column.ARRIVED_AT));
        List<ResultColumn> columns = new ArrayList<>(pipeline.plan().columns(relation));
        columns.addAll(more);
        if (needsArrival) {
            columns.add(ResultColumn.of(
                    pipeline.upstream() == null ? Role.INPUT : Role.COMPUTED,
                    pipeline.from().arrivedAt()));
        }
        String rows = events.select(relation, columns, runId);
        // What an upstream gives at the end of the input has no arrival, and so is in no span of arrivals.
        boolean judgesArrivals = check.slides() || check.kind() == Check.Kind.LAG;
        return judgesArrivals && pipeline.upstream() != null
                ? "select * from (" + rows + ") as given where _arrived_at is not null"
                : rows;
    }

    private Optional<RowReader> fetch(String query) {
        List<byte[]> rows = new ArrayList<>();
        transaction.copyOut(query).forEach(rows::add);
        return rows.stream().findFirst().map(row -> RowReader.atField(row, 0));
    }
}
