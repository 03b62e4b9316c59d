package dev.tidemark.store.capture;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The temporary table of the rows that a capture could store, each with its {@link Kind}. They are counted before any
 * is stored, so that a capture can report them, or refuse.
 */
public final class Findings {
    static final String TABLE = "pg_temp._found";

    public enum Kind {
        /** A row that the input lacks. */
        NEW,
        /** A row that the source has edited without giving it a new cursor value. */
        EDITED,
        /** A copy of a stored row that the source no longer has, marked by its {@link Removal}. */
        GONE,
        /**
         * A row of the source that differs from the stored one, but whose lower version or arrival would lose to it.
         */
        OUTDATED;

        String sql() {
            return Sql.literal(Words.of(this));
        }
    }

    private final Transaction transaction;
    private final Input input;
    private final List<Column> identity;
    private long rows;

    /** {@code identity} is what makes a row of the source the same as a stored one. */
    Findings(Transaction transaction, Input input, List<Column> identity) {
        this.transaction = transaction;
        this.input = input;
        this.identity = identity;
        transaction.execute(
                "create temporary table _found on commit drop as select *, ''::text as _kind, 0::bigint as _position from "
                        + Staging.TABLE + " with no data");
    }

    /** Adds a query's rows, which have the input's columns and then a kind. They will be stored in this order. */
    void add(String query, String order) {
        rows += transaction.update("insert into " + TABLE + " select *, " + rows + " + row_number() over (order by "
                + order + ") from (" + query + ") as _rows");
        transaction.execute("analyze " + TABLE);
    }

    public long count(Kind kind) {
        return Staging.count(transaction, TABLE + " where _kind = " + kind.sql());
    }

    /** How many rows have a NULL in their identity, so that no later row can replace them. */
    public long withoutIdentity() {
        return Staging.count(transaction, TABLE + " where not row(" + Sql.names(identity) + ") is not null");
    }

    /** The identity of the first row of a kind, as text. */
    public String example(Kind kind) {
        return Words.quote(String.valueOf(Staging.value(
                transaction,
                "select concat_ws(', ', " + Sql.names(identity) + ") from " + TABLE + " where _kind = " + kind.sql()
                        + " order by _position limit 1")));
    }

    /**
     * How many of the stored ids or versions the source still has. It may stop counting once there are {@code enough}.
     */
    public long survivors(long enough) {
        long some = survivorsAmong(" limit " + 2 * enough);
        return some >= enough ? some : survivorsAmong("");
    }

    private long survivorsAmong(String limit) {
        String select = "select " + Sql.names(identity) + " from ";
        return Staging.count(
                transaction,
                "((" + select + Staging.TABLE + limit + ") intersect " + select + Staging.compared(input)
                        + " as _kept) as _both");
    }

    /**
     * Appends the rows of some kinds to the input, and counts them. A {@code flag} that the source lacks is false
     * unless a row is gone.
     */
    public long store(Set<Kind> kinds, Optional<Column> flag) {
        String values = input.columns().stream()
                .map(column -> Sql.name(column.name()) + (flag.equals(Optional.of(column)) ? " is true" : ""))
                .collect(joining(", "));
        return Staging.insert(
                transaction,
                input,
                "select " + values + " from " + TABLE + " where _kind in ("
                        + kinds.stream().map(Kind::sql).collect(joining(", ")) + ") order by _position");
    }
}
