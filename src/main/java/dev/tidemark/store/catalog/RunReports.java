package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.CHECK_RESULTS;
import static dev.tidemark.store.generated.Tables.PROMOTIONS;
import static dev.tidemark.store.generated.Tables.RUN_CHANNELS;
import static dev.tidemark.store.generated.Tables.RUN_SOURCES;
import static dev.tidemark.store.generated.Tables.RUN_TOTALS;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.ChannelFigures;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Restated;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.Total;
import dev.tidemark.model.Totals;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.CheckResultsRecord;
import dev.tidemark.store.generated.tables.records.RunChannelsRecord;
import dev.tidemark.store.generated.tables.records.RunSourcesRecord;
import dev.tidemark.store.generated.tables.records.RunTotalsRecord;
import java.util.ArrayList;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.TableRecord;
import org.jspecify.annotations.Nullable;

/** Stores and reads what runs counted and what their checks found. */
public final class RunReports {
    private static final int MAX_SOURCES = 1000;

    private RunReports() {}

    public static RunReport read(Transaction transaction, Run run) {
        return read(transaction, run, new Definitions(transaction).version(run.versionId()));
    }

    public static RunReport read(Transaction transaction, Run run, PipelineVersion version) {
        return new RunReport(
                run,
                version,
                figures(transaction, run.id()),
                checks(transaction, run.id()),
                restated(transaction, run.id()));
    }

    private static @Nullable Restated restated(Transaction transaction, int runId) {
        return transaction
                .sql()
                .selectFrom(PROMOTIONS)
                .where(PROMOTIONS.RUN_ID.eq(runId))
                .orderBy(PROMOTIONS.PROMOTION_ID.desc())
                .limit(1)
                .fetchOptional()
                .filter(row -> row.getRestated() != null)
                .map(row -> new Restated(
                        row.getPreviousRunId(), row.getRestated(), row.getRestatedClosed(), row.getRestatedBooked()))
                .orElse(null);
    }

    public static void store(Transaction transaction, int runId, RunFigures figures) {
        List<SourceStatus> sources = figures.sources();
        List<TableRecord<?>> rows = new ArrayList<>();
        figures.totals()
                .forEach((subject, total) ->
                        rows.add(new RunTotalsRecord(runId, subject, total.rows(), total.high(), total.low())));
        for (int i = 0; i < Math.min(sources.size(), MAX_SOURCES); i++) {
            SourceStatus source = sources.get(i);
            rows.add(new RunSourcesRecord(
                    runId,
                    i,
                    source.stream(),
                    source.name(),
                    Runs.finite(source.mark()),
                    source.idle(),
                    source.rows(),
                    source.lag(),
                    source.jitter()));
        }
        figures.channels()
                .forEach(channel -> rows.add(new RunChannelsRecord(
                        runId,
                        channel.name(),
                        channel.items(),
                        channel.bytesPerSecond(),
                        channel.utilisation(),
                        channel.capacity(),
                        channel.greatestDepth(),
                        channel.waitP99())));
        transaction.sql().batchInsert(rows).execute();
    }

    /** Stores a rebuilt run's totals and sources. How fast it first ran is left as it is. */
    public static void replace(Transaction transaction, int runId, RunFigures figures) {
        replaceTotals(transaction, runId, figures.totals());
        transaction
                .sql()
                .deleteFrom(RUN_SOURCES)
                .where(RUN_SOURCES.RUN_ID.eq(runId))
                .execute();
        store(transaction, runId, new RunFigures(new Totals(), figures.sources(), List.of()));
    }

    public static void replaceTotals(Transaction transaction, int runId, Totals totals) {
        transaction
                .sql()
                .deleteFrom(RUN_TOTALS)
                .where(RUN_TOTALS.RUN_ID.eq(runId))
                .execute();
        store(transaction, runId, new RunFigures(totals, List.of(), List.of()));
    }

    public static RunFigures figures(Transaction transaction, int runId) {
        DSLContext sql = transaction.sql();
        return new RunFigures(
                totals(transaction, runId),
                sql.selectFrom(RUN_SOURCES)
                        .where(RUN_SOURCES.RUN_ID.eq(runId))
                        .orderBy(RUN_SOURCES.POSITION)
                        .fetch(row -> new SourceStatus(
                                row.getStream(),
                                row.getName(),
                                row.getMark() == null ? Micros.BEGINNING : Micros.of(row.getMark()),
                                row.getIdle(),
                                row.getRowCount(),
                                row.getLag(),
                                row.getJitter())),
                sql.selectFrom(RUN_CHANNELS)
                        .where(RUN_CHANNELS.RUN_ID.eq(runId))
                        .orderBy(RUN_CHANNELS.NAME)
                        .fetch(row -> new ChannelFigures(
                                row.getName(),
                                row.getItems(),
                                row.getBytesPerSecond(),
                                row.getUtilisation(),
                                row.getCapacity(),
                                row.getGreatestDepth(),
                                row.getWaitP99())));
    }

    public static Totals totals(Transaction transaction, int runId) {
        Totals totals = new Totals();
        transaction
                .sql()
                .fetch(RUN_TOTALS, RUN_TOTALS.RUN_ID.eq(runId))
                .forEach(row -> totals.of(row.getSubject())
                        .add(new Total(row.getRowCount(), row.getHashHigh(), row.getHashLow())));
        return totals;
    }

    public static void store(Transaction transaction, int runId, CheckResult check) {
        transaction
                .sql()
                .executeInsert(new CheckResultsRecord(
                        runId,
                        check.name(),
                        check.kind(),
                        check.severity(),
                        check.passed(),
                        check.value(),
                        check.bound(),
                        check.spanStart(),
                        check.spanEnd(),
                        check.detail()));
    }

    /** They are read through the view, which keeps a quoted row from a role that may not read the pipeline. */
    public static List<CheckResult> checks(Transaction transaction, int runId) {
        return transaction
                .sql()
                .resultQuery(
                        "select name, kind, severity, passed, value, bound, span_start, span_end, detail from tidemark.checks where run_id = ? order by name",
                        runId)
                .coerce(
                        CHECK_RESULTS.NAME,
                        CHECK_RESULTS.KIND,
                        CHECK_RESULTS.SEVERITY,
                        CHECK_RESULTS.PASSED,
                        CHECK_RESULTS.VALUE,
                        CHECK_RESULTS.BOUND,
                        CHECK_RESULTS.SPAN_START,
                        CHECK_RESULTS.SPAN_END,
                        CHECK_RESULTS.DETAIL)
                .fetch(row -> new CheckResult(
                        row.value1(),
                        row.value2(),
                        row.value3().equals("block"),
                        row.value4(),
                        row.value5(),
                        row.value6(),
                        row.value7(),
                        row.value8(),
                        row.value9()));
    }
}
