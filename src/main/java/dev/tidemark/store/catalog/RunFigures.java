package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.RUN_CHANNELS;
import static dev.tidemark.store.generated.Tables.RUN_SOURCES;
import static dev.tidemark.store.generated.Tables.RUN_TOTALS;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.RunChannelsRecord;
import dev.tidemark.store.generated.tables.records.RunSourcesRecord;
import dev.tidemark.store.generated.tables.records.RunTotalsRecord;
import dev.tidemark.store.result.Total;
import dev.tidemark.store.result.Totals;
import java.util.ArrayList;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.TableRecord;

/**
 * What a complete run counted and measured. It is kept for ever, also when the run's results are pruned.
 *
 * @param sources the slowest first
 */
public record RunFigures(Totals totals, List<SourceStatus> sources, List<ChannelFigures> channels) {
    private static final int MOST_SOURCES = 1000;

    public void store(Transaction transaction, int runId) {
        List<TableRecord<?>> rows = new ArrayList<>();
        totals.forEach((subject, total) ->
                rows.add(new RunTotalsRecord(runId, subject, total.rows(), total.high(), total.low())));
        for (int i = 0; i < Math.min(sources.size(), MOST_SOURCES); i++) {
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
        channels.forEach(channel -> rows.add(new RunChannelsRecord(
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

    public static RunFigures read(Transaction transaction, int runId) {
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
}
