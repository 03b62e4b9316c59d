package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The windows that readers have seen as published in one run, and that another run changes by taking its place. */
public final class Restatements {
    /** Under another definition, a full search reads every event, and takes ten times as long as the run. */
    private static final long MAX_ROWS_SEARCHED_IN_FULL = 100_000;

    /** Under the settings of Tidemark's transactions, a value's text reads back alike in any session. */
    private static final String RECORD = """
            with recorded as (
                insert into tidemark_store.restatements (promotion_id, window_end, previous_status, cells)
                select ${promotion}, window_end, previous_status, array[${cells}] from ${restated}
                returning window_end, previous_status)
            update tidemark_store.promotions
            set (restated, restated_closed, restated_booked) =
                (select count(*), count(*) filter (where ${was_closed}), count(*) filter (where ${is_booked}) from recorded)
            where promotion_id = ${promotion}""";

    /**
     * What a check measures.
     *
     * @param change the sum of how far an aggregate moved in each window, up or down
     */
    public record Extent(int previousRunId, long windows, BigDecimal change) {}

    private final Transaction transaction;
    private final RunView previous;
    private final Windowing windowing;
    private final Run run;

    /** SQL for the time of the pipeline's last close. */
    private final String closedThrough;

    private Restatements(
            Transaction transaction, RunView previous, Windowing windowing, Run run, String closedThrough) {
        this.closedThrough = closedThrough;
        this.transaction = transaction;
        this.previous = previous;
        this.windowing = windowing;
        this.run = run;
    }

    /** Compares a run with the current one. The result is empty if readers see no windows now. */
    public static Optional<Restatements> ofPromoting(Transaction transaction, Run run) {
        return new Runs(transaction)
                .current(run.pipeline())
                .map(current -> RunView.of(transaction, current))
                .flatMap(current -> current.pipeline()
                        .windowing()
                        .map(windowing -> new Restatements(
                                transaction, current, windowing, run, WindowChanges.closedThrough(run.pipeline()))));
    }

    /**
     * Finds the restatements of an earlier promotion again, under the closes that stood then. Both runs must have
     * results.
     */
    static void recordAgain(Transaction transaction, long promotionId, Run previous, Run run) {
        RunView before = RunView.of(transaction, previous);
        String closedThen = """
                (select max(through) from tidemark_store.closes join tidemark_store.promotions on promotion_id = %s
                 where pipeline = %s and closed_at <= promoted_at and (reopened_at > promoted_at or reopened_at is null))""".formatted(String.valueOf(promotionId), Sql.literal(run.pipeline()));
        transaction.execute("delete from tidemark_store.restatements where promotion_id = " + promotionId);
        new Restatements(transaction, before, before.pipeline().windowing().orElseThrow(), run, closedThen)
                .record(promotionId);
    }

    /** Stores them with their causes, and their counts with the promotion. */
    void record(long promotionId) {
        String cells = DiffColumns.of(transaction, run.pipeline()).ofDiff.stream()
                .map(output -> "(difference)." + Sql.name(output.name()) + "::text")
                .collect(joining(", "));
        transaction.execute(new SqlTemplate(RECORD)
                .with("promotion", String.valueOf(promotionId))
                .with("cells", cells)
                .with("restated", rows(causeSearch()))
                .with("was_closed", wasClosed())
                .with("is_booked", isBooked())
                .render());
    }

    /** An event that is alike in both runs can still move to another session, so sessions are never skimmed. */
    private DiffScope.CauseSearch causeSearch() {
        if (RunReports.totals(transaction, run.id()).of(Relation.TRACE).rows() <= MAX_ROWS_SEARCHED_IN_FULL) {
            return DiffScope.CauseSearch.FULL;
        }
        Pipeline now = new Definitions(transaction).version(run.versionId()).pipeline();
        boolean hasSessions = windowing.hasSessions()
                || now.windowing().filter(Windowing::hasSessions).isPresent();
        return hasSessions ? DiffScope.CauseSearch.FULL : DiffScope.CauseSearch.SKIMMED;
    }

    /**
     * Counts them, without finding their causes.
     *
     * @param aggregate the one whose change to measure, if any. An absent window and a NULL count as 0.
     * @param onlyClosed whether to count only those that were closed, by the watermark or by a close
     */
    public Extent extent(@Nullable String aggregate, boolean onlyClosed) {
        DiffColumns columns = DiffColumns.of(transaction, run.pipeline());
        String change = columns.values.stream()
                .filter(slot -> slot.name().equals(aggregate) && slot.type().isNumber() && !slot.array())
                .map(slot -> "coalesce((difference)." + Sql.name(columns.nameOf("new_" + slot.alias()))
                        + "::numeric, 0) - coalesce((difference)." + Sql.name(columns.nameOf("old_" + slot.alias()))
                        + ", 0)")
                .findFirst()
                .orElse("0");
        List<byte[]> found = new ArrayList<>();
        transaction
                .copyOut("select count(*), coalesce(sum(abs(" + change + ")), 0)::numeric from "
                        + rows(DiffScope.CauseSearch.NONE)
                        + (onlyClosed ? " where " + wasClosed() + " or " + isBooked() : ""))
                .forEach(found::add);
        RowReader row = RowReader.atField(found.get(0), 0);
        return new Extent(previous.run().id(), row.readLong(), (BigDecimal) row.readPresent(Type.DECIMAL));
    }

    /** Runs with one fingerprint have the same windows, so those are not read. */
    private String rows(DiffScope.CauseSearch search) {
        boolean isRepeat = Objects.equals(
                previous.run().fingerprint(),
                new Runs(transaction).get(run.id()).fingerprint());
        return "(select * from " + WindowChanges.restated(previous.run(), run, closedThrough, search) + " where "
                + !isRepeat + ") as restated";
    }

    /** A window that was added has no previous status, so it is judged by the watermark that it fell behind. */
    private String wasClosed() {
        Instant watermark = previous.run().watermark();
        String closed = watermark == null || windowing.allowed() == Micros.FOREVER
                ? "false"
                : "window_end + " + WindowSql.interval(windowing.allowed()) + " <= " + Sql.time(Micros.of(watermark));
        return "coalesce(previous_status = 'closed', " + previous.run().finish() + " or " + closed + ")";
    }

    private String isBooked() {
        return "window_end <= " + closedThrough;
    }
}
