package dev.tidemark.store.schedule;

import static dev.tidemark.store.generated.Tables.FIRINGS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Schedule;
import dev.tidemark.store.Transaction;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import org.jooq.DSLContext;

/** When each scheduled pipeline fires next. */
public final class NextRuns {
    static final String TASK = "run";

    private NextRuns() {}

    /**
     * The next firing of each pipeline. A time in the past means that it is under way, or that no server has taken it.
     */
    public static Map<String, Instant> next(Transaction transaction) {
        return transaction.sql().selectFrom(FIRINGS).fetchMap(FIRINGS.TASK_INSTANCE, FIRINGS.EXECUTION_TIME);
    }

    /** Updates the scheduler's table to match the schedules. A row that is being fired is left for the next call. */
    static void follow(Transaction transaction, Map<String, Schedule> schedules, Instant now) {
        DSLContext sql = transaction.sql();
        Map<String, byte[]> stored = sql.selectFrom(FIRINGS).fetchMap(FIRINGS.TASK_INSTANCE, FIRINGS.TASK_DATA);
        schedules.forEach((pipeline, schedule) -> {
            byte[] text = schedule.toString().getBytes(UTF_8);
            if (!Arrays.equals(text, stored.remove(pipeline))) {
                Instant next = schedule.timing().next(now);
                sql.insertInto(
                                FIRINGS,
                                FIRINGS.TASK_NAME,
                                FIRINGS.TASK_INSTANCE,
                                FIRINGS.TASK_DATA,
                                FIRINGS.EXECUTION_TIME,
                                FIRINGS.PICKED,
                                FIRINGS.VERSION)
                        .values(TASK, pipeline, text, next, false, 1L)
                        .onConflict(FIRINGS.TASK_NAME, FIRINGS.TASK_INSTANCE)
                        .doUpdate()
                        .set(FIRINGS.TASK_DATA, text)
                        .set(FIRINGS.EXECUTION_TIME, next)
                        .set(FIRINGS.VERSION, FIRINGS.VERSION.plus(1))
                        .where(FIRINGS.PICKED.isFalse(), FIRINGS.TASK_DATA.ne(text))
                        .execute();
            }
        });
        if (!stored.isEmpty()) {
            sql.deleteFrom(FIRINGS)
                    .where(FIRINGS.TASK_INSTANCE.in(stored.keySet()), FIRINGS.PICKED.isFalse())
                    .execute();
        }
    }
}
