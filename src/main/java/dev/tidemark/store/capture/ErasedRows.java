package dev.tidemark.store.capture;

import static dev.tidemark.store.generated.Tables.ERASED_ROWS;
import static dev.tidemark.store.generated.Tables.SUPPRESSED_SUBJECTS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Personal;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Does to a capture's staged rows what erasures did to the stored ones, so that the capture does not take the difference
 * for an edit, and store the values again.
 *
 * <p>An erased subject is recognised by a salted hash, which is kept only while the source has the subject. If a row's id
 * or key survived the erasure, the staged row gets the stored one's pseudonym, and its edits are still followed.
 * Otherwise nothing links the two, so both are left out of the comparison.
 */
public final class ErasedRows {
    private final Transaction transaction;
    private final Input input;

    public ErasedRows(Transaction transaction, Input input) {
        this.transaction = transaction;
        this.input = input;
    }

    private static List<Column> identity(Input input) {
        return input instanceof EventStream stream
                ? Stream.ofNullable(stream.id()).toList()
                : ((Dimension) input).key();
    }

    private static @Nullable Column cursor(Input input) {
        Capture capture = input.capture();
        return capture == null ? null : capture.cursor();
    }

    /** The condition that a row of {@code erased_rows} has left its rows with nothing by which to match them. */
    private static String losesIdentity(Input input) {
        List<String> matchedBy = Stream.concat(identity(input).stream(), Stream.ofNullable(cursor(input)))
                .map(Column::name)
                .toList();
        return "subject is not null"
                + (identity(input).isEmpty() ? "" : " and recomputed || subject && " + Sql.textArray(matchedBy));
    }

    /** A subquery for the {@code _seq} of such rows. */
    static String unmatchable(Input input) {
        return seqs(input, losesIdentity(input));
    }

    private static String seqs(Input input, String erasures) {
        return "(select coalesce(range_agg(seqs), '{}') from tidemark_store.erased_rows where input = "
                + Sql.literal(input.name()) + " and " + erasures + ")";
    }

    private static String digest(String salt, String value) {
        return "sha256(convert_to(" + salt + " || " + value + "::text, 'UTF8'))";
    }

    /** Remembers subjects of a pending erasure that the input's source still has. They are sent as a parameter. */
    public void suppress(int erasureId, Collection<String> subjects) {
        transaction
                .sql()
                .execute(
                        "insert into tidemark_store.suppressed_subjects select erasure_id, input, "
                                + digest("salt::text", "value")
                                + " from tidemark_store.erased_rows, unnest(?::text[]) as value where erasure_id = ? and input = ?",
                        subjects.toArray(String[]::new),
                        erasureId,
                        input.name());
    }

    /**
     * Masks or drops the staged rows of erased subjects, and returns how many it met.
     *
     * @param isWhole whether the whole source is staged, so that the subjects which it lacks can be forgotten
     */
    public long maskSubjects(boolean isWhole) {
        var erasures = transaction
                .sql()
                .select(
                        ERASED_ROWS.ERASURE_ID,
                        ERASED_ROWS.SALT,
                        ERASED_ROWS.SUBJECT,
                        ERASED_ROWS.RECOMPUTED,
                        ERASED_ROWS.EMPTIED)
                .from(ERASED_ROWS)
                .where(ERASED_ROWS.INPUT.eq(input.name()))
                .andExists(DSL.selectOne()
                        .from(SUPPRESSED_SUBJECTS)
                        .where(
                                SUPPRESSED_SUBJECTS.INPUT.eq(input.name()),
                                SUPPRESSED_SUBJECTS.ERASURE_ID.eq(ERASED_ROWS.ERASURE_ID)))
                .orderBy(ERASED_ROWS.ERASURE_ID.desc())
                .fetch(row -> new Suppression(
                        row.value1(),
                        row.value2(),
                        new Personal(row.value3(), List.of(row.value4()), List.of(row.value5()))));
        erasures.removeIf(erasure ->
                input.column(requireNonNull(erasure.personal.subject())).isEmpty());
        // An empty source is more often being reloaded than cleaned.
        if (isWhole && transaction.execute("select from " + Staging.TABLE + " limit 1")) {
            erasures.forEach(erasure ->
                    transaction.execute("delete from " + suppressed(erasure) + " and not exists (select from "
                            + Staging.TABLE + " as s where digest = " + erasure.digest() + ")"));
        }
        return erasures.stream().mapToLong(this::mask).sum();
    }

    private record Suppression(int id, UUID salt, Personal personal) {
        /** Of the subject of a staged row {@code s}. */
        String digest() {
            return ErasedRows.digest(Sql.literal(salt.toString()), "s." + Sql.name(requireNonNull(personal.subject())));
        }
    }

    private String suppressed(Suppression erasure) {
        return "tidemark_store.suppressed_subjects as _known where _known.input = " + Sql.literal(input.name())
                + " and _known.erasure_id = " + erasure.id;
    }

    private long mask(Suppression erasure) {
        String isErased = erasure.digest() + " in (select _known.digest from " + suppressed(erasure) + ")";
        if (!transaction.execute("select from " + Staging.TABLE + " as s where " + isErased + " limit 1")) {
            return 0;
        }
        String stored = Sql.table(input) + " where _seq <@ " + seqs(input, "erasure_id = " + erasure.id);
        if (transaction.execute("select from tidemark_store.erased_rows where input = " + Sql.literal(input.name())
                + " and erasure_id = " + erasure.id + " and " + losesIdentity(input))) {
            return transaction.update(
                    "delete from " + Staging.TABLE + " as s where " + isErased + notNewer(erasure.personal, stored));
        }
        String keys = Sql.names(identity(input));
        return transaction.update("update " + Staging.TABLE + " as s set " + assignments(erasure.personal)
                + " from (select distinct on (" + keys + ") * from " + stored
                + " order by " + keys + ", _seq desc) as _erased where " + isErased
                + identity(input).stream()
                        .map(column -> " and s.%1$s = _erased.%1$s".formatted(Sql.name(column.name())))
                        .collect(joining()));
    }

    /** In a stream whose rows never change, a row beyond the erased ones is a new event, and counts like anyone's. */
    private String notNewer(Personal personal, String stored) {
        Column cursor = cursor(input);
        boolean onlyGrows = input instanceof EventStream stream && stream.changes() == null;
        return cursor == null || !onlyGrows || personal.replaced().contains(cursor.name())
                ? ""
                : " and s.%1$s <= (select max(%1$s) from %2$s)".formatted(Sql.name(cursor.name()), stored);
    }

    private String assignments(Personal personal) {
        return personal.columns().stream()
                .filter(name -> input.column(name).isPresent())
                .map(name -> Sql.name(name) + " = "
                        + (personal.emptied().contains(name) ? "null" : "_erased." + Sql.name(name)))
                .collect(joining(", "));
    }

    /** Empties the staged rows that are the same, in all else, as rows which were emptied for their age. */
    public void maskOldRows(@Nullable CursorCapture byCursor) {
        String byAge = "erasure_id in (select erasure_id from tidemark_store.erasures where kind = 'older_than')";
        List<String> emptied = transaction
                .sql()
                .selectDistinct(DSL.field("unnest(emptied)", String.class))
                .from(ERASED_ROWS)
                .where(ERASED_ROWS.INPUT.eq(input.name()))
                .and(byAge)
                .fetch(0, String.class)
                .stream()
                .filter(name -> input.column(name).isPresent())
                .toList();
        if (emptied.isEmpty()) {
            return;
        }
        List<Column> content = content(byCursor != null);
        List<Column> rest = content.stream()
                .filter(column -> !emptied.contains(column.name()))
                .toList();
        String stored = "(select * from "
                + (byCursor == null ? Staging.compared(input) + " as _kept" : byCursor.storedCounterparts()) + ") as k";
        transaction.execute("update " + Staging.TABLE + " as s set " + assignments(Personal.emptying(emptied))
                + " where exists (select from " + stored + " where k._seq <@ " + seqs(input, byAge) + " and "
                + areEqual(rest) + ")"
                + " and not exists (select from " + stored + " where " + areEqual(content) + ")");
    }

    /** The columns whose stored values are the source's own, and not filled in by a capture. */
    private List<Column> content(boolean hasCursor) {
        List<Column> filled =
                new ArrayList<>(Removal.of(input).map(Removal::column).stream().toList());
        if (!hasCursor) {
            filled.addAll(new SnapshotCapture(transaction, (Dimension) input).filled());
        }
        return input.columns().stream()
                .filter(column -> !filled.contains(column))
                .toList();
    }

    /** Hashes are compared, because a join on IS NOT DISTINCT FROM would try every pair. */
    private static String areEqual(List<Column> columns) {
        return Stream.of("s.", "k.")
                .map(alias -> columns.stream()
                        .map(column -> alias + Sql.name(column.name()))
                        .collect(joining(", ", "hash_record_extended(row(", "), 0)")))
                .collect(joining(" = "));
    }
}
