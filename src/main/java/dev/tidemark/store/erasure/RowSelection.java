package dev.tidemark.store.erasure;

import static dev.tidemark.store.generated.Tables.ERASED_ROWS;
import static dev.tidemark.store.generated.Tables.PSEUDONYMS;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Personal;
import dev.tidemark.definition.Rules;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.expression.ComputedColumn;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Chooses the rows of a new erasure, and records them by {@code _seq}, so that the erasure needs no value to go on. */
public final class RowSelection {
    private static final String RECORD = """
            insert into tidemark_store.erased_rows (erasure_id, input, seqs, row_count, first_arrival, first_seq, subject, recomputed, emptied)
            with chosen as materialized (select _seq, _arrived_at from ${rows}),
                 bounds as (select _seq, _seq - 1 is distinct from lag(_seq) over w as begins, _seq + 1 is distinct from lead(_seq) over w as ends
                            from chosen window w as (order by _seq)),
                 islands as (select begins, _seq as low, case when ends then _seq else lead(_seq) over (order by _seq) end as high
                             from bounds where begins or ends)
            select ${id}, ${input}, seqs, n, _arrived_at, _seq, ${subject}, ${recomputed}, ${emptied}
            from (select range_agg(int8range(low, high, '[]')) as seqs, sum(high - low + 1) as n from islands where begins) as whole,
                 (select * from chosen order by _arrived_at, _seq limit 1) as earliest""";

    private final Transaction transaction;
    private final int erasureId;

    public RowSelection(Transaction transaction, int erasureId) {
        this.transaction = transaction;
        this.erasureId = erasureId;
        transaction.execute("set local jit = off; set local work_mem = '64MB'");
    }

    /** Selects the rows of the named subjects, and works out their new values. */
    public void ofSubjects(PersonalInput stored, Subjects subjects) {
        String rows = subjects.rowsOf(stored);
        record(stored, rows, stored.personal());
        Input input = stored.input();
        Personal personal = stored.personal();
        String erased = "select _seq, "
                + input.columns().stream()
                        .map(column -> (column.name().equals(personal.subject())
                                        ? "_pseudonym"
                                        : personal.emptied().contains(column.name()) ? "null" : Sql.name(column.name()))
                                + "::" + column.type().sql() + " as " + Sql.name(column.name()))
                        .collect(joining(", "))
                + " from " + rows;
        for (Rules.Derived computed : input.computed()) {
            if (personal.recomputed().contains(computed.column().name())) {
                erased = ComputedColumn.again(transaction, input, computed, erased);
            }
        }
        String cells = personal.replaced().stream()
                .map(name -> Sql.name(name) + "::text collate \"C\"")
                .collect(joining(", "));
        try {
            transaction.execute(
                    "insert into tidemark_store.pseudonyms select " + Sql.literal(input.name()) + ", _seq, array["
                            + cells + "] from (" + erased + ") as _erased; analyze tidemark_store.pseudonyms");
        } catch (TidemarkException failure) {
            if (personal.recomputed().isEmpty() || !Failures.isStatementsFault(failure)) {
                throw failure;
            }
            throw TidemarkException.input(
                    input.name() + " cannot compute " + String.join(", ", personal.recomputed()) + " from a pseudonym: "
                            + Failures.message(failure)
                            + " List the column under 'personal', so that it is emptied instead.",
                    failure);
        }
        for (Column required : input.required()) {
            int cell = personal.replaced().indexOf(required.name()) + 1;
            if (cell > 0
                    && transaction.execute("select from tidemark_store.pseudonyms where input = "
                            + Sql.literal(input.name()) + " and cells[" + cell + "] is null limit 1")) {
                throw TidemarkException.input(
                        input.name() + "." + required.name()
                                + " cannot be NULL, but its expression makes a pseudonym NULL. Make that column the subject, or change how it is computed.");
            }
        }
    }

    /** Selects the rows that still have a personal value, and that arrived or, in a stream, happened before a time. */
    public void olderThan(PersonalInput stored, Instant time) {
        Input input = stored.input();
        String since = input instanceof EventStream stream
                ? "least(_arrived_at, " + Sql.instant(stream, stream.time()) + ")"
                : "_arrived_at";
        List<String> columns = stored.personal().emptied();
        record(
                stored,
                Sql.table(input) + " where " + since + " < " + Sql.time(Micros.of(time)) + " and not row("
                        + columns.stream().map(Sql::name).collect(joining(", ")) + ") is null",
                Personal.emptying(columns));
    }

    public void ofLoad(PersonalInput stored, long loadId) {
        Stream<String> texts = stored.input().columns().stream()
                .filter(column -> column.type().holdsText())
                .map(Column::name);
        record(
                stored,
                Sql.table(stored.input())
                        + " where _seq <@ (select range_agg(seqs) from tidemark_store.ledger where load_id = " + loadId
                        + ")",
                Personal.emptying(Stream.of(stored.personal().columns().stream(), texts, stored.otherRetired().stream())
                        .flatMap(Function.identity())
                        .distinct()
                        .toList()));
    }

    private void record(PersonalInput stored, String rows, Personal personal) {
        transaction.execute(new SqlTemplate(RECORD)
                .with("id", String.valueOf(erasureId))
                .with("input", Sql.literal(stored.name()))
                .with("rows", rows)
                .with("subject", personal.subject() == null ? "null" : Sql.literal(personal.subject()))
                .with("recomputed", Sql.textArray(personal.recomputed()))
                .with("emptied", Sql.textArray(personal.emptied()))
                .render());
    }

    /** Forgets what a cancelled erasure had selected. */
    public void discard() {
        transaction
                .sql()
                .deleteFrom(ERASED_ROWS)
                .where(ERASED_ROWS.ERASURE_ID.eq(erasureId))
                .execute();
        transaction.sql().deleteFrom(PSEUDONYMS).execute();
    }
}
