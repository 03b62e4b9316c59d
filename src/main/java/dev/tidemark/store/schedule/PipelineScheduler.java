package dev.tidemark.store.schedule;

import static dev.tidemark.store.generated.Tables.FIRINGS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.CompletionHandler;
import com.github.kagkarlsson.scheduler.task.Execution;
import com.github.kagkarlsson.scheduler.task.Task;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Schedule;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.AppliedDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Fires the schedules of the current definition, and picks up newly applied definitions. Several schedulers may share a
 * database; each firing is taken by one of them.
 */
public final class PipelineScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PipelineScheduler.class);
    private static final Duration POLL = Duration.ofMillis(500);
    private static final Duration HEARTBEAT = Duration.ofSeconds(5);
    private static final int MISSED_HEARTBEATS = 4;
    private static final Duration PUT_OFF = Duration.ofSeconds(10);
    private static final Duration STOP_WAIT = Duration.ofSeconds(5);
    private static final int THREADS = 2;

    /** A row's data is plain text, never a serialized object. */
    private static final class Text implements Serializer {
        @Override
        public byte[] serialize(Object data) {
            return data.toString().getBytes(UTF_8);
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] data) {
            return type.cast(new String(data, UTF_8));
        }
    }

    private final Database database;
    private final AppliedDefinition definition;
    private final BiPredicate<String, Schedule> firing;
    private final Scheduler scheduler;
    private final Future<?> following;
    private final ScheduledExecutorService follower = Executors.newSingleThreadScheduledExecutor();

    /** Starts the scheduler. {@code firing} runs a pipeline, and returns false if it should be retried soon. */
    public PipelineScheduler(Database database, AppliedDefinition definition, BiPredicate<String, Schedule> firing) {
        this.database = database;
        this.definition = definition;
        this.firing = firing;
        Task<String> task = Tasks.custom(NextRuns.TASK, String.class)
                .onDeadExecutionRevive()
                .onFailure((failure, row) ->
                        row.reschedule(failure, failure.getTimeDone().plus(PUT_OFF)))
                .execute((instance, context) -> fire(context.getExecution()));
        scheduler = Scheduler.create(database.connections(), task)
                .tableName(FIRINGS.getQualifiedName().unquotedName().toString())
                .schedulerName(new SchedulerName.Fixed(UUID.randomUUID().toString()))
                .serializer(new Text())
                .commitWhenAutocommitDisabled(true)
                .pollingInterval(POLL)
                .heartbeatInterval(HEARTBEAT)
                .missedHeartbeatsLimit(MISSED_HEARTBEATS)
                .shutdownMaxWait(STOP_WAIT)
                .threads(THREADS)
                .build();
        follow();
        scheduler.start();
        following =
                follower.scheduleWithFixedDelay(this::follow, POLL.toMillis(), POLL.toMillis(), TimeUnit.MILLISECONDS);
    }

    private CompletionHandler<String> fire(Execution due) {
        Schedule schedule = schedules().get(due.getId());
        if (schedule == null) {
            return (complete, row) -> row.remove();
        }
        boolean done = firing.test(due.getId(), schedule);
        Thread.interrupted(); // a firing that a stop cut short must still be put back
        return (complete, row) -> {
            Instant now = Collections.max(List.of(complete.getTimeDone(), due.getExecutionTime()));
            Instant next = schedule.timing().next(now);
            row.reschedule(
                    complete, done ? next : Collections.min(List.of(next, now.plus(PUT_OFF))), schedule.toString());
        };
    }

    private Map<String, Schedule> schedules() {
        Map<String, Schedule> schedules = new TreeMap<>();
        definition
                .find()
                .ifPresent(applied -> applied.pipelines().forEach((name, pipeline) -> {
                    if (pipeline.runPolicy().schedule() != null) {
                        schedules.put(name, pipeline.runPolicy().schedule());
                    }
                }));
        return schedules;
    }

    private void follow() {
        try {
            Map<String, Schedule> schedules = schedules();
            database.run(transaction -> NextRuns.follow(transaction, schedules, Instant.now()));
        } catch (TidemarkException failure) {
            LOG.warn("Cannot read the schedules: {}", failure.getMessage());
            recover();
        }
    }

    private void recover() {
        try {
            database.recover();
        } catch (TidemarkException failure) {
            LOG.debug("The database is still down", failure);
        }
    }

    /** Lets the firings under way end, for a few seconds; then interrupts them, to be done again. */
    @Override
    public void close() {
        following.cancel(false);
        follower.shutdown();
        scheduler.stop();
    }
}
