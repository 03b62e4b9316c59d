package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.CLOSES;

import dev.tidemark.model.Close;
import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The log of closes. None is ever deleted: one that is undone is marked as reopened. */
public final class Closes {
    private static final Condition STANDS = CLOSES.REOPENED_AT.isNull();

    private final Transaction transaction;
    private final DSLContext sql;

    public Closes(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
    }

    /** Waits for any other close or reopening, and holds up later ones until the transaction ends. */
    public void lock() {
        transaction.execute("select pg_advisory_xact_lock(hashtextextended('tidemark close', 0))");
    }

    /** The last close of a pipeline that stands. */
    public Optional<Close> last(String pipeline) {
        return list(STANDS.and(CLOSES.PIPELINE.eq(pipeline))).stream().max(Comparator.comparing(Close::id));
    }

    /** The closes that stand of the command that was given last. */
    public List<Close> last() {
        return list(STANDS.and(CLOSES.CLOSE_ID.eq(
                DSL.select(DSL.max(CLOSES.CLOSE_ID)).from(CLOSES).where(STANDS))));
    }

    public boolean hasName(String name) {
        return sql.fetchExists(CLOSES, STANDS.and(CLOSES.NAME.eq(name)));
    }

    /** The closes that stand at a run's figures. */
    public List<Close> of(Run run) {
        return list(STANDS.and(CLOSES.RUN_ID.eq(run.id())));
    }

    /** Every close of a pipeline, the reopened ones too, oldest first. */
    public List<Close> of(String pipeline) {
        return list(CLOSES.PIPELINE.eq(pipeline));
    }

    /** Records one close of some runs. The caller holds the {@link #lock}. */
    public List<Close> add(List<Run> runs, String name, Instant through) {
        int id = 1
                + sql.select(DSL.coalesce(DSL.max(CLOSES.CLOSE_ID), 0))
                        .from(CLOSES)
                        .fetchSingle()
                        .value1();
        for (Run run : runs) {
            new RunNames(transaction).claim(run, name, "the name of a close");
            if (sql.fetchExists(CLOSES, STANDS.and(CLOSES.NAME.eq(name)).and(CLOSES.PIPELINE.eq(run.pipeline())))) {
                throw RunNames.nameOfClose(name, run.pipeline());
            }
            sql.insertInto(CLOSES, CLOSES.CLOSE_ID, CLOSES.PIPELINE, CLOSES.NAME, CLOSES.THROUGH, CLOSES.RUN_ID)
                    .values(id, run.pipeline(), name, through, run.id())
                    .execute();
        }
        return list(CLOSES.CLOSE_ID.eq(id));
    }

    /** The caller holds the {@link #lock}. */
    public Close reopen(Close close, @Nullable String reason) {
        Condition isIt = CLOSES.CLOSE_ID.eq(close.id()).and(CLOSES.PIPELINE.eq(close.pipeline()));
        sql.update(CLOSES)
                .set(CLOSES.REOPENED_BY, DSL.field("session_user", String.class))
                .set(CLOSES.REOPENED_AT, Runs.now())
                .set(CLOSES.REOPEN_REASON, reason)
                .where(isIt)
                .execute();
        return list(isIt).get(0);
    }

    private List<Close> list(Condition which) {
        return sql.selectFrom(CLOSES)
                .where(which)
                .orderBy(CLOSES.CLOSE_ID, CLOSES.PIPELINE)
                .fetch(row -> new Close(
                        row.getCloseId(),
                        row.getName(),
                        row.getPipeline(),
                        row.getThrough(),
                        row.getRunId(),
                        row.getClosedBy(),
                        row.getClosedAt(),
                        row.getReopenedAt()));
    }
}
