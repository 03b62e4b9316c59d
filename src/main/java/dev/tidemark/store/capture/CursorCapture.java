package dev.tidemark.store.capture;

import static dev.tidemark.store.generated.Tables.CAPTURES;
import static dev.tidemark.store.generated.Tables.LEDGER;
import static dev.tidemark.store.generated.Tables.VOIDS;
import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.row.Sha256;
import dev.tidemark.row.Values;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Captures an append-only source by a cursor: a column whose value rises as rows are added. Cursor values are held as
 * microseconds for a timestamp, as days for a date, and unchanged for an integer.
 *
 * <p>Each capture that stores rows records a mark, the highest cursor value that it read. The next reads from that mark
 * minus the overlap, to catch rows that committed late. For example, with a mark of 5000 and an overlap of 1000, it
 * stages the rows from 4000 up, and stores those that the input does not have yet.
 */
public final class CursorCapture {
    private final Transaction transaction;
    private final Input input;
    private final Column cursor;
    private final String origin;
    private final @Nullable Long from;

    /** Works out where to start reading. Call it after {@link Staging#begin}, which keeps other captures out. */
    public CursorCapture(Transaction transaction, Input input, Capture capture, boolean full) {
        this.transaction = transaction;
        this.input = input;
        cursor = requireNonNull(capture.cursor());
        origin = Sha256.hex(String.join("\0", input.name(), capture.label(), capture.source(), cursor.name()));
        Long mark = transaction
                .sql()
                .select(DSL.max(CAPTURES.MARK))
                .from(CAPTURES)
                .where(counts())
                .fetchSingle()
                .value1();
        long lowest = cursor.type() == Type.INTEGER
                ? Long.MIN_VALUE
                : Micros.EARLIEST / (cursor.type() == Type.DATE ? Micros.DAY : 1);
        from = full || mark == null || mark <= lowest + capture.overlap() ? null : mark - capture.overlap();
    }

    private Condition counts() {
        return CAPTURES.ORIGIN
                .eq(origin)
                .andNotExists(DSL.selectOne().from(VOIDS).where(VOIDS.LOAD_ID.eq(CAPTURES.LOAD_ID)));
    }

    /** The lowest value of the cursor to read; null to read all. */
    public @Nullable Long from() {
        return from;
    }

    /**
     * Stores the staged rows that the input lacks, and returns their number.
     *
     * <p>Rows are matched by cursor and id (for a dimension, cursor and key), and compared by count. A row that was
     * edited in the source is therefore not stored again, while a row that the source holds twice is stored twice. If
     * the source has three rows with one cursor and id and the input has two, one is stored, and the rows' content
     * decides which.
     */
    public long store() {
        String name = Sql.name(cursor.name());
        String inRange = from == null
                ? name + " is not null"
                : name + " >= " + Sql.literal(Values.text(cursor.type(), from)) + "::"
                        + cursor.type().sql();
        String kept = Staging.kept(input) + " as _kept where " + inRange + " and _seq > " + lastSeqBelowRange();
        String offered = Staging.TABLE + " where " + inRange;
        String columns = Sql.names(input.columns());
        String order = " order by " + Sql.order(identity()) + ", row(" + columns + ")::text collate \"C\"";
        if (Staging.value(transaction, "select 1 from " + kept + " limit 1") == null) {
            return Staging.insert(transaction, input, "select " + columns + " from " + offered + order);
        }
        return Staging.insert(
                transaction, input, String.format("""
                        with _offered as not materialized (select %1$s, row(%2$s)::text as _identity from %3$s),
                             _stored as not materialized (select %1$s, row(%2$s)::text as _identity from %4$s),
                             _lacking as (
                                 select _identity, sum(_sign) as _missing
                                 from (select _identity, 1 as _sign from _offered
                                       union all select _identity, -1 from _stored) as _both
                                 group by _identity having sum(_sign) > 0),
                             _unmatched as (
                                 select %1$s, _identity, _missing from _offered join _lacking using (_identity)
                                 except all
                                 select %1$s, _identity, _missing from _stored join _lacking using (_identity))
                        select %1$s
                        from (select *, row_number() over (partition by _identity %5$s) as _rank from _unmatched) as _new
                        where _rank <= _missing %5$s""", columns, Sql.names(identity()), offered, kept, order));
    }

    private List<Column> identity() {
        Stream<Column> own = input instanceof EventStream stream
                ? Stream.ofNullable(stream.id())
                : ((Dimension) input).key().stream();
        return Stream.concat(Stream.of(cursor), own).distinct().toList();
    }

    /**
     * The {@code _seq} up to which stored rows need not be compared with staged ones. It is the last {@code _seq} of
     * the newest capture whose cursor values were all below the range that is read now, or 0 if there is none.
     */
    private long lastSeqBelowRange() {
        return from == null
                ? 0
                : transaction
                        .sql()
                        .select(DSL.coalesce(DSL.max(LEDGER.LAST_SEQ), 0L))
                        .from(CAPTURES.join(LEDGER).on(LEDGER.LOAD_ID.eq(CAPTURES.LOAD_ID)))
                        .where(counts(), CAPTURES.HIGHEST.lt(from))
                        .fetchSingle()
                        .value1();
    }

    /**
     * Records the highest cursor value that a load read. For a time cursor the mark is capped at the present, because
     * otherwise one row with a mistyped year would make later captures skip all new rows.
     */
    public void mark(long loadId) {
        String name = Sql.name(cursor.name());
        String present = cursor.type().isTime()
                ? "least(" + name + ", now()::" + cursor.type().sql() + ")"
                : name;
        transaction
                .sql()
                .insertInto(CAPTURES, CAPTURES.LOAD_ID, CAPTURES.ORIGIN, CAPTURES.MARK, CAPTURES.HIGHEST)
                .values(loadId, origin, highest(present), highest(name))
                .execute();
    }

    private long highest(String value) {
        String count = switch (cursor.type()) {
            case TIMESTAMP -> "extract(epoch from max(" + value + ")) * 1000000";
            case DATE -> "extract(epoch from max(" + value + ")) / 86400";
            default -> "max(" + value + ")";
        };
        return Long.parseLong(requireNonNull(Staging.value(
                transaction,
                "select greatest(least(" + count + ", " + Long.MAX_VALUE + "), " + Long.MIN_VALUE + ")::bigint from "
                        + Staging.TABLE)));
    }
}
