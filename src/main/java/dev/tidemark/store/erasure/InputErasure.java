package dev.tidemark.store.erasure;

import static dev.tidemark.store.generated.Tables.LEDGER;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.input.InputTables;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Changes the inputs, in the transaction that applies an erasure. Nothing else may update or delete their rows. */
public final class InputErasure {
    /**
     * A temporary table of each {@code input}'s column {@code name}, with its {@code old} and {@code new} values as
     * text.
     */
    public static final String RENAMED = "pg_temp._renamed";

    /** Lets the owner's transaction past the trigger that keeps inputs append-only. */
    static final String PERMIT = "set local tidemark.erasing = on";

    private static final String CHECK_VIOLATION = "23514";

    private static final String PUBLISHED_WITHOUT_IDENTITY = """
            select from pg_publication_tables
            where schemaname = 'tidemark_in' and tablename = %s and (select relreplident from pg_class where oid = %s::regclass) = 'd'""";

    private final Transaction transaction;

    public InputErasure(Transaction transaction) {
        this.transaction = transaction;
        TouchedRows.preferScans(transaction);
        transaction.execute(PERMIT + ";"
                + " create temporary table _renamed (input text, name text, old text, new text) on commit drop");
    }

    /** A table that is published for logical replication refuses UPDATE and DELETE until it has a replica identity. */
    public static void prepare(Transaction transaction, TouchedRows rows) {
        if (transaction.execute(
                PUBLISHED_WITHOUT_IDENTITY.formatted(Sql.literal(rows.input()), Sql.literal(rows.table())))) {
            transaction.execute("set local lock_timeout = '5s'; alter table " + rows.table()
                    + " replica identity full; set local lock_timeout = 0");
        }
    }

    /** Notes the old and new values of the rows in {@link #RENAMED}. It must come before their {@link #update}. */
    public void noteRenaming(TouchedRows rows) {
        List<String> replaced = rows.personal().replaced();
        if (!replaced.isEmpty()) {
            String old = replaced.stream()
                    .map(name -> "i." + Sql.name(name) + "::text")
                    .collect(joining(", "));
            transaction.execute("insert into " + RENAMED + " select distinct " + Sql.literal(rows.input())
                    + ", name, old, new from (select distinct array[" + old + "] as olds, p.cells from " + rows.table()
                    + " as i, " + pseudonyms(rows) + ") as pairs, unnest(" + Sql.textArray(replaced)
                    + ", olds, cells) as cell (name, old, new)");
        }
    }

    private static String pseudonyms(TouchedRows rows) {
        return "tidemark_store.pseudonyms as p where p.input = " + Sql.literal(rows.input())
                + " and p.seq = i._seq and " + rows.bounds();
    }

    /** Gives the rows their pseudonyms, and empties their personal columns. */
    public void update(TouchedRows rows) {
        List<String> replaced = rows.personal().replaced();
        List<String> values = rows.newValues(transaction);
        String assignments = Stream.concat(
                        IntStream.range(0, replaced.size())
                                .mapToObj(i -> Sql.name(replaced.get(i)) + " = " + values.get(i)),
                        rows.personal().emptied().stream().map(name -> Sql.name(name) + " = null"))
                .collect(joining(", "));
        confirm(
                rows,
                despiteValidity(
                        rows,
                        "update " + rows.table() + " as i set " + assignments
                                + (replaced.isEmpty() ? " where " + rows.condition() : " from " + pseudonyms(rows))));
    }

    /**
     * A version that was stored under an earlier definition may break today's check on its end, which an UPDATE
     * applies.
     */
    private long despiteValidity(TouchedRows rows, String update) {
        transaction.execute("savepoint unchanged");
        try {
            return transaction.update(update);
        } catch (TidemarkException failure) {
            if (!Failures.state(failure).equals(CHECK_VIOLATION)) {
                throw failure;
            }
            transaction.execute("rollback to unchanged");
            String check = transaction
                    .sql()
                    .fetchOptional(
                            "select obj_description(oid, 'pg_constraint') from pg_constraint where conrelid = ?::regclass and conname = '_validity'",
                            rows.table())
                    .map(row -> row.get(0, String.class))
                    .orElseThrow(() -> failure);
            transaction.execute("alter table " + rows.table() + " drop constraint _validity");
            long updated = transaction.update(update);
            InputTables.addValidityCheck(transaction, rows.table(), check);
            return updated;
        }
    }

    /** Deletes a load's rows with their ledger entries, so that no cut expects them any more. */
    public void delete(TouchedRows rows, long loadId) {
        confirm(rows, transaction.update("delete from " + rows.table() + " as i where " + rows.condition()));
        transaction.sql().deleteFrom(LEDGER).where(LEDGER.LOAD_ID.eq(loadId)).execute();
    }

    private static void confirm(TouchedRows rows, long changed) {
        if (changed != rows.count()) {
            throw TidemarkException.system("tidemark_in." + rows.input() + " has " + Words.number(changed) + " of the "
                    + Words.count(rows.count(), "row")
                    + " that were to be erased. It was changed with its triggers off.");
        }
    }

    /** Forgets which row got which pseudonym, now that the inputs have them. */
    public void end() {
        transaction.execute(
                "delete from tidemark_store.pseudonyms; set local enable_nestloop to default; analyze " + RENAMED);
    }
}
