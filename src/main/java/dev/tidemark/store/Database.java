package dev.tidemark.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jooq.exception.DataAccessException;

/** A pool of connections to one database. */
public final class Database implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 48;
    private static final long CONNECTION_WAIT_MILLIS = 10_000;

    static {
        System.getProperties().putIfAbsent("org.jooq.no-logo", "true");
        System.getProperties().putIfAbsent("org.jooq.no-tips", "true");
    }

    /** Keeps the server running, if it is the embedded one. */
    public interface Host extends AutoCloseable {
        /** A server that someone else looks after. */
        Host EXTERNAL = new Host() {};

        /** Starts the server again if it has died. */
        default void revive() {}

        @Override
        default void close() {}
    }

    private final DatabaseUrl url;
    private final Host host;
    private final HikariDataSource pool;
    private final SessionSettings session;

    private Database(DatabaseUrl url, Host host, int connections) {
        this.url = url;
        this.host = host;
        HikariConfig config = new HikariConfig();
        config.setPoolName("tidemark");
        config.setDriverClassName(org.postgresql.Driver.class.getName());
        config.setJdbcUrl(url.jdbcUrl());
        config.setDataSourceProperties(url.properties());
        config.setAutoCommit(false);
        config.setMinimumIdle(1);
        config.setMaximumPoolSize(connections);
        config.setConnectionTimeout(CONNECTION_WAIT_MILLIS);
        try {
            pool = new HikariDataSource(config);
        } catch (HikariPool.PoolInitializationException refused) {
            throw Failures.unreachable(url, refused);
        }
        try (Connection first = pool.getConnection()) {
            session = SessionSettings.of(first);
        } catch (SQLException refused) {
            pool.close();
            throw Failures.unreachable(url, refused);
        }
    }

    /** Connects. The host is closed with the database, or on failure. */
    public static Database open(DatabaseUrl url, Host host) {
        try {
            return new Database(url, host, MAX_CONNECTIONS);
        } catch (RuntimeException failure) {
            host.close();
            throw failure;
        }
    }

    /** One connection to a database that another process has opened. */
    public static Database join(DatabaseUrl url) {
        return new Database(url, Host.EXTERNAL, 1);
    }

    /** The pool, for a library that runs its own transactions. */
    public DataSource connections() {
        return pool;
    }

    public DatabaseUrl url() {
        return url;
    }

    /** Whether a pooler shares out the server's connections, of which there may be very few. */
    public boolean isPooled() {
        return session.isPooled();
    }

    /**
     * Whether a new transaction can begin within the given time. If not, the probe stays queued in the background, and
     * ends as soon as it gets a connection.
     */
    public boolean answersWithin(Duration patience) {
        return CompletableFuture.supplyAsync(() -> call(transaction -> true), work -> {
                    Thread probe = new Thread(work, "tidemark-probe");
                    probe.setDaemon(true);
                    probe.start();
                })
                .exceptionally(failure -> true) // the work itself will meet that failure, and report it
                .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** A warning about what works differently, if the database's encoding is not UTF-8. */
    public Optional<String> encodingWarning() {
        return Encoding.warning(session.encoding());
    }

    /** Begins a transaction, at READ COMMITTED whatever the role's default. The caller closes it. */
    public Transaction begin() {
        return begin("read committed", session.forOwnWork());
    }

    private Transaction begin(String isolation, String settings) {
        Transaction transaction;
        try {
            transaction = new Transaction(pool.getConnection(), session, pool::evictConnection);
        } catch (SQLException refused) {
            throw Failures.unreachable(url, refused);
        }
        try {
            transaction.execute("set transaction isolation level " + isolation + "; " + settings);
            return transaction;
        } catch (RuntimeException lost) {
            transaction.close();
            throw lost;
        }
    }

    /** Does some work in a transaction, and commits it. */
    public <T> T call(Function<Transaction, T> work) {
        return complete(begin(), work);
    }

    /**
     * Runs work at REPEATABLE READ. A run that it finds to have results then keeps them, even if it is pruned
     * meanwhile.
     */
    public <T> T read(Function<Transaction, T> work) {
        return complete(begin("repeatable read", session.forOwnWork()), work);
    }

    /** As {@link #read}, for work that gives nothing back. */
    public void inSnapshot(Consumer<Transaction> work) {
        read(returning(work));
    }

    /** Runs SQL that a user typed, under the settings and timeouts of the user's role. */
    public void runAsTyped(Consumer<Transaction> work) {
        complete(begin("read committed", session.forUsersSql()), returning(work));
    }

    private static <T> T complete(Transaction begun, Function<Transaction, T> work) {
        try (Transaction transaction = begun) {
            T result = work.apply(transaction);
            transaction.commit();
            return result;
        } catch (DataAccessException failure) {
            throw Failures.of(failure);
        }
    }

    public void run(Consumer<Transaction> work) {
        call(returning(work));
    }

    private static Function<Transaction, Boolean> returning(Consumer<Transaction> work) {
        return transaction -> {
            work.accept(transaction);
            return true;
        };
    }

    /**
     * Recovers from a lost connection: evicts the pool's other connections, which are probably lost too, and restarts
     * the embedded server if it has died.
     */
    public void recover() {
        pool.getHikariPoolMXBean().softEvictConnections();
        host.revive();
    }

    @Override
    public void close() {
        pool.close();
        host.close();
    }
}
