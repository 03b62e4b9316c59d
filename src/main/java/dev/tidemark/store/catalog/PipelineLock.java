package dev.tidemark.store.catalog;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.system.Pause;
import java.sql.SQLException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The exclusive right to run a pipeline. It is an advisory lock held by an open transaction, so it works behind a
 * transaction pooler and is released when its process dies.
 *
 * <p>A holder can lose the lock without noticing, for example when that one connection drops. Its later writes are then
 * stopped by the {@code fence} methods of {@link Runs} and {@link Segments}.
 */
public final class PipelineLock implements AutoCloseable {
    /** How long to wait for the lock: enough for the server to notice that its last holder was killed. */
    private static final String WAIT = "2s";

    /** An erasure needs every pipeline at once, so it also waits for a short run to end. */
    private static final String WAIT_FOR_ALL = "30s";

    /** The key of a pipeline's lock is the hash of this text and the pipeline's name. */
    static final String KEY_PREFIX = "tidemark run ";

    static final String LOCK_NOT_AVAILABLE = "55P03";

    /** With the growing pauses between them, these attempts take about five minutes. */
    private static final int MAX_ATTEMPTS = 16;

    private final Transaction transaction;

    private PipelineLock(Transaction transaction) {
        this.transaction = transaction;
    }

    /**
     * Takes the lock, or fails if the pipeline is busy.
     *
     * <p>The lock occupies one connection, and its holder needs a second to work with. Behind a small pooler, the
     * holders of several pipelines could occupy all the connections and deadlock. A holder that cannot get a second
     * connection therefore releases the lock, and tries again later.
     */
    public static PipelineLock take(Database database, String pipeline) {
        return withSpareConnection(
                database, pipeline, () -> takeOnce(database, transaction -> List.of(pipeline), WAIT));
    }

    /** Takes every pipeline's lock, and keeps {@code apply} from adding another. It waits for any other such holder. */
    public static PipelineLock takeAll(Database database) {
        return withSpareConnection(
                database, "the erasure", () -> takeOnce(database, PipelineLock::allPipelines, WAIT_FOR_ALL));
    }

    private static List<String> allPipelines(Transaction transaction) {
        transaction.execute(
                "select pg_advisory_xact_lock(hashtextextended('tidemark apply', 0)); set local lock_timeout = 0");
        return new Runs(transaction).pipelines(List.of());
    }

    private static PipelineLock withSpareConnection(Database database, String holder, Supplier<PipelineLock> taking) {
        for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
            PipelineLock lock = taking.get();
            // The timeout is random, so that two deadlocked holders do not both give up at once.
            if (!database.isPooled()
                    || database.answersWithin(
                            Duration.ofMillis(ThreadLocalRandom.current().nextLong(1000, 3000)))) {
                return lock;
            }
            lock.close();
            Pause.of(Duration.ofSeconds(2L * attempt));
        }
        throw TidemarkException.system(
                "The pooler has no connection to spare for " + holder + ". Its pool needs one connection for each"
                        + " pipeline that runs at a time, and one more. Enlarge it, or try again when other runs have ended.",
                new SQLException("no spare connection", LOCK_NOT_AVAILABLE));
    }

    private static PipelineLock takeOnce(
            Database database, Function<Transaction, List<String>> pipelines, String wait) {
        Transaction transaction = database.begin();
        String awaited = "";
        try {
            for (String pipeline : pipelines.apply(transaction)) {
                awaited = pipeline;
                transaction.execute("set local lock_timeout = '" + wait + "';"
                        + " select pg_advisory_xact_lock(hashtextextended(" + Sql.literal(KEY_PREFIX + pipeline)
                        + ", 0));"
                        // This extra statement closes the portal of the SELECT, whose snapshot would hold back vacuum.
                        + " set local lock_timeout = 0");
            }
            return new PipelineLock(transaction);
        } catch (RuntimeException failure) {
            transaction.close();
            throw isBusy(failure) ? busy(database, awaited, failure) : failure;
        }
    }

    /** Whether a failure is a lock timeout, which is how a busy pipeline is reported. */
    public static boolean isBusy(Throwable failure) {
        return Failures.state(failure).equals(LOCK_NOT_AVAILABLE);
    }

    private static TidemarkException busy(Database database, String pipeline, Throwable cause) {
        String holder = database.call(transaction -> new Runs(transaction).running(pipeline))
                .map(run -> "run " + run.id() + ", which " + run.startedBy() + " started at "
                        + run.startedAt().truncatedTo(ChronoUnit.SECONDS))
                .orElse("another command");
        return TidemarkException.system(
                "The pipeline " + pipeline + " is held by " + holder + ". Try again when that has ended.", cause);
    }

    @Override
    public void close() {
        transaction.close();
    }
}
