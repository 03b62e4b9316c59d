package dev.tidemark.store.capture;

import static dev.tidemark.store.generated.Tables.CAPTURES;
import static dev.tidemark.store.generated.Tables.LEDGER;
import static dev.tidemark.store.generated.Tables.VOIDS;
import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Changes;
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
 * Captures a source by a cursor: a column whose value rises as rows are added or edited. Cursor values are held as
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
    private final @Nullable Changes changes;
    private final String origin;
    private final @Nullable Long from;

    /** Works out where to start reading. Call it after {@link Staging#begin}, which keeps other captures out. */
    public CursorCapture(Transaction transaction, Input input, Capture capture, boolean full) {
        this.transaction = transaction;
        this.input = input;
        cursor = requireNonNull(capture.cursor());
        changes = input instanceof EventStream stream ? stream.changes() : null;
        // With new 'changes' or a new column, a stream starts without a mark, so that its stored rows are brought up to
        // date.
        origin = Sha256.hex(String.join("\0", input.name(), capture.label(), capture.source(), cursor.name())
                + (changes == null
                        ? ""
                        : "\0"
                                + input.columns().stream()
                                        .map(Column::name)
                                        .sorted()
                                        .toList()));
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

    /** Stores the staged rows that the input {@link #lacking lacks}, and returns their number. */
    public long store() {
        return Staging.insert(transaction, input, lacking() + " order by " + order());
    }

    /**
     * Finds the rows that the input lacks, and then the ids or versions whose last row is still not the source's.
     *
     * @param findsGone whether to look for stored rows that the source lacks; only if all of it is staged
     */
    public Findings compare(boolean findsGone) {
        List<Column> subject = subject();
        Findings findings = new Findings(transaction, input, subject);
        String asNew = "select *, " + Findings.Kind.NEW.sql() + " as _kind from ";
        if (from == null && isEmpty(Staging.compared(input) + " as _kept")) {
            // A table that is edited has no record of how its rows arrived. In the order of its cursor, an old order
            // that was
            // edited lately would come after its window had closed.
            String first = input instanceof EventStream stream && !repeats(subject)
                    ? Sql.name(stream.time().name())
                    : Sql.name(cursor.name()) + " nulls first";
            findings.add(asNew + Staging.TABLE, first + ", " + order());
            return findings;
        }
        findings.add(asNew + "(" + lacking() + ") as _lacking", order());
        Reconciliation rest = new Reconciliation(input, cursor, subject, version(subject));
        findings.add(rest.query(counterpartsAmong(Staging.compared(input)), findsGone), "_kind, " + Sql.order(subject));
        return findings;
    }

    /** What follows FROM to give those of some stored rows that the staged ones can match. */
    String counterpartsAmong(String rows) {
        boolean needsAll = from == null || !isEmpty(Staging.TABLE + " where " + Sql.name(cursor.name()) + " is null");
        return needsAll ? rows + " as _kept" : inRange(rows);
    }

    /** What a later row replaces: an id, a key or, if the source holds a key's whole history, one version of it. */
    private List<Column> subject() {
        if (input instanceof Dimension dimension) {
            boolean isHistory = dimension.validTo() != null || dimension.key().isEmpty() || repeats(dimension.key());
            return Stream.concat(dimension.key().stream(), Stream.ofNullable(isHistory ? dimension.validFrom() : null))
                    .distinct()
                    .toList();
        }
        return List.of(requireNonNull(changes).id());
    }

    /** The column that orders the rows of one subject. A dimension's orders only rows with one start. */
    private @Nullable Column version(List<Column> subject) {
        if (input instanceof Dimension dimension) {
            return dimension.validFrom() == null || subject.contains(dimension.validFrom())
                    ? dimension.version()
                    : null;
        }
        return requireNonNull(changes).version();
    }

    private boolean repeats(List<Column> columns) {
        return !isEmpty(Staging.TABLE + " group by " + Sql.names(columns) + " having count(*) > 1");
    }

    private boolean isEmpty(String rows) {
        return Staging.value(transaction, "select 1 from " + rows + " limit 1") == null;
    }

    private String inRange() {
        String name = Sql.name(cursor.name());
        return from == null
                ? name + " is not null"
                : name + " >= " + Sql.literal(Values.text(cursor.type(), from)) + "::"
                        + cursor.type().sql();
    }

    private String inRange(String rows) {
        return rows + " as _kept where " + inRange() + " and _seq > " + lastSeqBelowRange();
    }

    private String order() {
        return Sql.order(identity()) + ", row(" + Sql.names(input.columns()) + ")::text collate \"C\"";
    }

    /**
     * A query for the staged rows that the input lacks.
     *
     * <p>Rows are matched by cursor and id (for a dimension, cursor and key), and compared by count. A row that was
     * edited in the source is therefore not among them, while a row that the source holds twice is there twice. If
     * the source has three rows with one cursor and id and the input has two, one is lacking, and the rows' content
     * decides which.
     */
    private String lacking() {
        String kept = inRange(Staging.compared(input));
        String offered = Staging.TABLE + " where " + inRange();
        String columns = Sql.names(input.columns());
        if (isEmpty(kept)) {
            return "select " + columns + " from " + offered;
        }
        return String.format("""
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
                        from (select *, row_number() over (partition by _identity order by %5$s) as _rank from _unmatched) as _new
                        where _rank <= _missing""", columns, Sql.names(identity()), offered, kept, order());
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
        if (isEmpty(Staging.TABLE + " where " + name + " is not null")) {
            return;
        }
        // LEAST ignores a NULL, so a row without a cursor value would count as the present.
        String present = cursor.type().isTime()
                ? "case when " + name + " is not null then least(" + name + ", now()::"
                        + cursor.type().sql() + ") end"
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
