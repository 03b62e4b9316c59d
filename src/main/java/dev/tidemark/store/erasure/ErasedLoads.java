package dev.tidemark.store.erasure;

import static dev.tidemark.store.generated.Tables.ERASED_ROWS;
import static dev.tidemark.store.generated.Tables.ERASURES;
import static dev.tidemark.store.generated.Tables.LOADS;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.model.QueryResult;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jooq.impl.DSL;

/**
 * Recognises a file that was loaded before an erasure touched its rows. The file's hash is gone, so its rows are
 * compared with what is left of the stored ones.
 */
public final class ErasedLoads {
    /**
     * An earlier load whose rows agree with a new one's, wherever they still have a value.
     *
     * @param isCertain false if the new load could also be about other people, who differ only in what was erased
     */
    public record Match(long loadId, int erasureId, boolean isCertain) {}

    private static final String ROWS = """
            (select *, row_number() over (order by _seq) as _place from ${table}
             where _seq between (select min(first_seq) ${entries}) and (select max(last_seq) ${entries}) and _seq <@ (select range_agg(seqs) ${entries}))""";

    /** The first rows are compared before the rest, because many loads can be of one size. */
    private static final String CANDIDATES = """
            with firsts as (
                select l.load_id, l.erasure_id, l.file = own.file as has_same_name, (select min(first_seq) from tidemark_store.ledger where load_id = l.load_id) as seq
                from tidemark_store.loads as own join tidemark_store.loads as l using (input, row_count)
                where own.load_id = ${load} and l.erasure_id is not null and l.format not in ('capture', 'insert')
                  and not exists (select from tidemark_store.voids where load_id = l.load_id))
            select f.load_id, f.erasure_id, f.has_same_name
            from firsts as f join ${table} as o on o._seq = f.seq and o._seq = any (array(select seq from firsts))
            join ${table} as n on n._seq = (select min(first_seq) from tidemark_store.ledger where load_id = ${load})
            where ${agrees} order by 1""";

    private final Transaction transaction;
    private final Input input;

    public ErasedLoads(Transaction transaction, Input input) {
        this.transaction = transaction;
        this.input = input;
    }

    public boolean hasAny() {
        return transaction.sql().fetchExists(LOADS, LOADS.INPUT.eq(input.name()), LOADS.ERASURE_ID.isNotNull());
    }

    public Optional<Integer> erasureOf(long loadId) {
        return Optional.ofNullable(transaction.sql().fetchValue(LOADS.ERASURE_ID, LOADS.LOAD_ID.eq(loadId)));
    }

    /** Takes a load that has just been stored, and finds an erased load with the same rows. */
    public Optional<Match> repeatedBy(long loadId) {
        Set<String> erased = transaction
                .sql()
                .selectDistinct(DSL.field("unnest(recomputed || subject || emptied)", String.class))
                .from(ERASED_ROWS)
                .where(
                        ERASED_ROWS.INPUT.eq(input.name()),
                        ERASED_ROWS.ERASURE_ID.in(
                                DSL.select(ERASURES.ERASURE_ID).from(ERASURES).where(ERASURES.LOAD_ID.isNull())))
                .fetchSet(0, String.class);
        String isTouched =
                "o._seq <@ (select coalesce(range_agg(seqs), '{}') from tidemark_store.erased_rows where input = "
                        + Sql.literal(input.name()) + ")";
        Function<Column, String> isSame =
                column -> "o.%1$s is not distinct from n.%1$s".formatted(Sql.name(column.name()))
                        + (erased.contains(column.name()) ? " or " + isTouched : "");
        String same = all(isSame);
        // A column that was declared since has no values in the earlier load.
        String agrees = all(column -> isSame.apply(column) + " or o." + Sql.name(column.name()) + " is null");
        boolean hasOwnIds = input instanceof EventStream stream
                && stream.id() != null
                && stream.changes() == null
                && !erased.contains(stream.id().name());
        for (QueryResult.Row earlier : TextQuery.fetch(
                        transaction,
                        new SqlTemplate(CANDIDATES)
                                .with("load", String.valueOf(loadId))
                                .with("table", Sql.table(input))
                                .with("agrees", agrees)
                                .render())
                .named()) {
            String isProven =
                    hasOwnIds ? "true" : earlier.text("has_same_name") + " and not bool_and(" + isTouched + ")";
            QueryResult.Row found = TextQuery.fetch(
                            transaction,
                            "select bool_and(" + agrees + ") as agrees, bool_and(" + same + ") and " + isProven
                                    + " as is_certain from " + rows(earlier.number("load_id")) + " as o join "
                                    + rows(loadId) + " as n using (_place)")
                    .named()
                    .get(0);
            if (Boolean.parseBoolean(found.get("agrees"))) {
                return Optional.of(new Match(
                        earlier.number("load_id"),
                        (int) earlier.number("erasure_id"),
                        Boolean.parseBoolean(found.get("is_certain"))));
            }
        }
        return Optional.empty();
    }

    /** Computed columns are left out, because their expressions may have changed since. */
    private String all(Function<Column, String> condition) {
        return input.fileColumns().stream()
                .filter(declared -> declared.compute() == null)
                .map(FileColumn::column)
                .map(condition.andThen(sql -> " and (" + sql + ")"))
                .collect(joining("", "true", ""));
    }

    private String rows(long loadId) {
        return new SqlTemplate(ROWS)
                .with("table", Sql.table(input))
                .with("entries", "from tidemark_store.ledger where load_id = " + loadId)
                .render();
    }

    /** Marks the place to which {@link #undo} returns. */
    public void mark() {
        transaction.execute("savepoint before_load");
    }

    /** Takes back all that the transaction has stored since the mark. */
    public void undo() {
        transaction.execute("rollback to before_load");
    }
}
