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
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Does to a capture's staged rows what erasures did to the stored ones, so that the capture does not take the
 * difference for an edit, and store the values again.
 *
 * <p>An erased subject is recognised by a salted hash, which is kept only while the source has the subject. If a row's
 * id or key survived the erasure, the staged row gets the stored one's pseudonym, and its edits are still followed.
 * Otherwise nothing links the two, so both are left out of the comparison.
 */
public final class ErasedRows {
    private static final String REWRITTEN = """
            with _lost as (select ${stored_rest} as _rest, count(*) as _rows from ${kept} as k where _seq <@ ${unmatchable} group by 1),
                 _alike as (
                     select s.ctid as _row, _rows, (${is_erased}) is true as _is_erased,
                            row_number() over (partition by _rest order by (${is_erased}) is true desc) as _rank
                     from ${staged} as s join _lost on _rest = ${staged_rest}
                     where not exists (select from ${kept} as k where ${stored_content} = ${staged_content}))
            delete from ${staged} where ctid in (select _row from _alike where _rank <= _rows and not _is_erased)""";

    private final Transaction transaction;
    private final Input input;
    private final @Nullable CursorCapture byCursor;

    public ErasedRows(Transaction transaction, Input input, @Nullable CursorCapture byCursor) {
        this.byCursor = byCursor;
        this.transaction = transaction;
        this.input = input;
    }

    private static @Nullable Column cursor(Input input) {
        Capture capture = input.capture();
        return capture == null ? null : capture.cursor();
    }

    /** The condition that a row of {@code erased_rows} has left its rows with nothing by which to match them. */
    private static String losesIdentity(Input input) {
        List<String> matchedBy = Stream.concat(input.identity().stream(), Stream.ofNullable(cursor(input)))
                .map(Column::name)
                .toList();
        return "subject is not null"
                + (input.identity().isEmpty() ? "" : " and recomputed || subject && " + Sql.textArray(matchedBy));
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
    public static void suppress(Transaction transaction, Input input, int erasureId, Collection<String> subjects) {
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

    /** Masks or drops the staged rows that erasures have touched. Returns how many still had an erased subject. */
    public long mask() {
        long ofSubjects = maskSubjects();
        maskUnowned();
        maskOldRows();
        return ofSubjects;
    }

    private long maskSubjects() {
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
        boolean isWhole = byCursor == null || byCursor.from() == null;
        if (isWhole && transaction.execute("select from " + Staging.TABLE + " limit 1")) {
            erasures.forEach(erasure ->
                    transaction.execute("delete from " + suppressed(erasure) + " and not exists (select from "
                            + Staging.TABLE + " as s where digest = " + erasure.digest() + ")"));
        }
        if (input instanceof EventStream) {
            dropRewritten(
                    erasures.stream().map(erasure -> " or " + isErased(erasure)).collect(joining("", "false", "")));
        }
        return erasures.stream().mapToLong(this::maskSubjectsOf).sum();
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

    private String isErased(Suppression erasure) {
        return erasure.digest() + " in (select _known.digest from " + suppressed(erasure) + ")";
    }

    /**
     * A source may anonymise an erased event in its own way. If the stored event is {@link #unmatchable}, the source's
     * would pass for a new one, and count twice. So this drops the staged rows that equal such an event in all the
     * columns that the erasure kept.
     *
     * @param isErased SQL for whether a staged row still has an erased subject. Such a row is counted, but not dropped
     *     here.
     */
    private void dropRewritten(String isErased) {
        List<String> changed = erasedColumns("recomputed || subject || emptied", losesIdentity(input));
        if (changed.isEmpty()) {
            return;
        }
        List<Column> rest = content().stream()
                .filter(column -> !changed.contains(column.name()))
                .toList();
        transaction.execute(new SqlTemplate(REWRITTEN)
                .with("staged", Staging.TABLE)
                .with("is_erased", isErased)
                .with("kept", counterparts(Staging.kept(input)))
                .with("unmatchable", unmatchable(input))
                .with("stored_rest", hash("k", rest))
                .with("staged_rest", hash("s", rest))
                .with("stored_content", hash("k", content()))
                .with("staged_content", hash("s", content()))
                .render());
    }

    private List<String> erasedColumns(String array, String erasures) {
        return TextQuery.fetch(
                        transaction,
                        "select distinct unnest(" + array + ") as name from tidemark_store.erased_rows where input = "
                                + Sql.literal(input.name()) + " and " + erasures)
                .named()
                .stream()
                .map(row -> row.text("name"))
                .filter(name -> input.column(name).isPresent())
                .toList();
    }

    private String counterparts(String rows) {
        return byCursor == null ? rows : "(select * from " + byCursor.counterpartsAmong(rows) + ")";
    }

    private long maskSubjectsOf(Suppression erasure) {
        String isErased = isErased(erasure);
        if (!transaction.execute("select from " + Staging.TABLE + " as s where " + isErased + " limit 1")) {
            return 0;
        }
        String stored = Sql.table(input) + " where _seq <@ " + seqs(input, "erasure_id = " + erasure.id);
        if (transaction.execute("select from tidemark_store.erased_rows where input = " + Sql.literal(input.name())
                + " and erasure_id = " + erasure.id + " and " + losesIdentity(input))) {
            return transaction.update(
                    "delete from " + Staging.TABLE + " as s where " + isErased + notNewer(erasure.personal, stored));
        }
        String keys = Sql.names(input.identity());
        return transaction.update("update " + Staging.TABLE + " as s set "
                + assignments(erasure.personal)
                + " from (select distinct on (" + keys + ") * from " + stored
                + " order by " + keys + ", " + Sql.name(requireNonNull(erasure.personal.subject()))
                + " is null, _seq desc) as _erased where " + isErased
                + input.identity().stream()
                        .map(column -> " and s.%1$s = _erased.%1$s".formatted(Sql.name(column.name())))
                        .collect(joining()));
    }

    /**
     * A source that deletes a person often sets only the subject of their rows to NULL, and leaves their other values.
     */
    private void maskUnowned() {
        Personal personal = input.personal();
        String bySubject = "subject is not null";
        if (personal.subject() == null
                || personal.emptied().isEmpty()
                || input.identity().isEmpty()
                || erasedColumns("array[subject]", bySubject).isEmpty()) {
            return;
        }
        String isUnowned = Sql.name(personal.subject()) + " is null";
        if (transaction.execute("select from " + Staging.TABLE + " where " + isUnowned + " limit 1")) {
            String keys = Sql.names(input.identity());
            transaction.execute("update " + Staging.TABLE + " set "
                    + nulls(personal.emptied()) + " where " + isUnowned
                    + " and (" + keys + ") in (select " + keys + " from " + Sql.table(input) + " where _seq <@ "
                    + seqs(input, bySubject) + ")");
        }
    }

    /** In a stream whose rows never change, a row beyond the erased ones is a new event, and counts like anyone's. */
    private String notNewer(Personal personal, String stored) {
        Column cursor = cursor(input);
        boolean onlyGrows = input instanceof EventStream stream && stream.changes() == null;
        return cursor == null || !onlyGrows || personal.replaced().contains(cursor.name())
                ? ""
                : " and s.%1$s <= (select max(%1$s) from %2$s)".formatted(Sql.name(cursor.name()), stored);
    }

    /**
     * Copies the pseudonym, and what is computed from it, from the stored row {@code _erased}, and empties the rest.
     */
    private String assignments(Personal then) {
        List<String> emptied = withTodays(then.emptied());
        return Stream.concat(
                        Stream.concat(then.replaced().stream(), input.personal().replaced().stream())
                                .distinct()
                                .filter(name -> input.column(name).isPresent() && !emptied.contains(name))
                                .map(name -> "%1$s = _erased.%1$s".formatted(Sql.name(name))),
                        emptied.stream().map(name -> Sql.name(name) + " = null"))
                .collect(joining(", "));
    }

    private String nulls(List<String> emptied) {
        return withTodays(emptied).stream()
                .map(name -> Sql.name(name) + " = null")
                .collect(joining(", "));
    }

    /** Those of an erasure's columns that are still declared, and any that have been declared personal since. */
    private List<String> withTodays(List<String> emptied) {
        return Stream.concat(emptied.stream(), input.personal().emptied().stream())
                .distinct()
                .filter(name -> input.column(name).isPresent())
                .toList();
    }

    /**
     * Empties each staged row whose stored counterpart was emptied for its age, unless the source has edited it. A
     * value in the place of a NULL is no edit, since the column may have been declared later.
     */
    private void maskOldRows() {
        String byAge = "erasure_id in (select erasure_id from tidemark_store.erasures where kind = 'older_than')";
        List<String> emptied = erasedColumns("emptied", byAge);
        if (emptied.isEmpty()) {
            return;
        }
        List<Column> rest = content().stream()
                .filter(column -> !emptied.contains(column.name()))
                .toList();
        Column start = input instanceof Dimension dimension ? dimension.validFrom() : null;
        List<Column> version = rest.stream()
                .filter(column -> input.identity().isEmpty()
                        || input.identity().contains(column)
                        || column.equals(cursor(input))
                        || column.equals(start))
                .toList();
        String last = "(select distinct on (_version) * from (select *, " + hash("k", version) + " as _version from "
                + counterparts(Staging.compared(input)) + " as k) as _rows order by _version, _seq desc)";
        transaction.execute("update " + Staging.TABLE + " as s set "
                + nulls(emptied) + " from " + last
                + " as k where k._version = " + hash("s", version) + " and k._seq <@ " + seqs(input, byAge)
                + rest.stream()
                        .map(column -> " and (k.%1$s is null or k.%1$s = s.%1$s)".formatted(Sql.name(column.name())))
                        .collect(joining()));
    }

    /** The columns whose stored values are the source's own, and not filled in by a capture. */
    private List<Column> content() {
        List<Column> filled =
                new ArrayList<>(Removal.of(input).map(Removal::column).stream().toList());
        if (byCursor == null) {
            filled.addAll(new SnapshotCapture(transaction, (Dimension) input).filled());
        }
        return input.columns().stream()
                .filter(column -> !filled.contains(column))
                .toList();
    }

    /** Rows are joined by hashes, because a join on IS NOT DISTINCT FROM would try every pair. */
    private static String hash(String alias, List<Column> columns) {
        return columns.stream()
                .map(column -> alias + "." + Sql.name(column.name()))
                .collect(joining(", ", "hash_record_extended(row(", "), 0)"));
    }
}
