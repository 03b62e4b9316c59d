package dev.tidemark.store.capture;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.expression.ComputeTrigger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The temporary table that holds the rows read by a capture or from a snapshot, so that SQL can compare them with the
 * input's.
 */
public final class Staging {
    public static final String TABLE = "pg_temp._captured";

    private Staging() {}

    /** Waits for any other capture of the input to end, and makes the table, which ends with the transaction. */
    public static void begin(Transaction transaction, Input input) {
        lock(transaction, input);
        new Erasures(transaction).refuseIfPending();
        transaction.execute(
                "drop table if exists " + TABLE + "; create temporary table _captured on commit drop as select "
                        + Sql.names(input.columns())
                        + " from " + Sql.table(input) + " with no data");
    }

    /** Waits for any capture or snapshot of the input to end, and keeps others out until the transaction does. */
    public static void lock(Transaction transaction, Input input) {
        transaction.execute("select pg_advisory_xact_lock(hashtextextended("
                + Sql.literal("tidemark capture " + input.name()) + ", 0))");
    }

    /**
     * A subquery for the rows that a capture compares with its source: those {@link #kept} that a source's row could
     * match.
     */
    static String compared(Input input) {
        return "(select * from " + kept(input) + " as _unvoided where not _seq <@ " + ErasedRows.unmatchable(input)
                + ")";
    }

    /** A subquery for the input's rows that are not voided. */
    static String kept(Input input) {
        return String.format("""
                (select * from %s where not _seq <@ (
                    select coalesce(range_agg(_range), '{}')
                    from tidemark_store.voids join tidemark_store.ledger using (load_id), unnest(seqs) as _range
                    where input = %s))""", Sql.table(input), Sql.literal(input.name()));
    }

    /** The first value of a query; null if that is NULL, or there is no row. */
    static @Nullable String value(Transaction transaction, String query) {
        try (Statement statement = transaction.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            ResultSet rows = statement.executeQuery(query);
            return rows.next() ? rows.getString(1) : null;
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    /** Counts the rows of what follows FROM. */
    static long count(Transaction transaction, String from) {
        return Long.parseLong(requireNonNull(value(transaction, "select count(*) from " + from)));
    }

    /** Prepares the comparisons, once the table is filled. */
    public static void end(Transaction transaction) {
        transaction.execute("set local jit = off; set local work_mem = '64MB'; analyze " + TABLE);
    }

    /** SQL for the present, as a value of a timestamp or date column. */
    static String now(Input input, Column column) {
        return column.type() == Type.TIMESTAMP
                ? "statement_timestamp()"
                : "(statement_timestamp() at time zone " + Sql.zone(input.zone()) + ")::date";
    }

    /** Appends a query's rows to the input, and counts them. */
    static long insert(Transaction transaction, Input input, String query) {
        transaction.execute(ComputeTrigger.BYPASS);
        return transaction.update("insert into " + Sql.table(input) + " (" + Sql.names(input.columns()) + ") " + query);
    }
}
