package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.INPUTS;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Detail;
import dev.tidemark.model.Load;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.List;

/** Lists loads from the view that users query. It uses no jOOQ, whose loading would double the command's time. */
public final class LoadListing {
    private static final String BRIEF = """
            load_id, input, file || coalesce(' [' || sheet || ']', '') as file, rows, quarantined,
            date_trunc('second', loaded_at) as loaded_at, loaded_by, case when is_voided then 'yes' end as voided""";

    private static final String BRIEF_INSERTS = """
            insert_id, input, rows, first_seq, last_seq, date_trunc('second', inserted_at) as inserted_at, inserted_by,
            case when is_voided then 'yes' end as voided""";

    private LoadListing() {}

    /** The newest loads, of some inputs or of all, newest first. */
    public static void list(
            Transaction transaction, List<String> inputs, int limit, Detail detail, RowReceiver receiver) {
        TextQuery.run(
                transaction,
                "select " + (detail == Detail.FULL ? "*" : BRIEF) + " from tidemark.loads" + filter(transaction, inputs)
                        + " order by load_id desc limit " + limit,
                receiver);
    }

    /** Lists the newest INSERT and COPY statements of producers, as {@link #list} does for loads. */
    public static void listInserts(
            Transaction transaction, List<String> inputs, int limit, Detail detail, RowReceiver receiver) {
        TextQuery.run(
                transaction,
                "select " + (detail == Detail.FULL ? "*" : BRIEF_INSERTS) + " from tidemark.inserts"
                        + filter(transaction, inputs) + " order by insert_id desc limit " + limit,
                receiver);
    }

    public static void listQuarantine(Transaction transaction, Load load, RowReceiver receiver) {
        TextQuery.run(
                transaction,
                "select * from tidemark.quarantine where load_id = " + load.id() + " order by line",
                receiver);
    }

    private static String filter(Transaction transaction, List<String> inputs) {
        String filter = "";
        if (!inputs.isEmpty()) {
            List<String> known = transaction.sql().selectFrom(INPUTS).fetch(INPUTS.NAME);
            for (String input : inputs) {
                if (!known.contains(input)) {
                    throw TidemarkException.input("There is no stream or dimension " + Words.quote(input) + ". "
                            + Words.suggest(input, known));
                }
            }
            filter = inputs.stream().map(Sql::literal).collect(joining(", ", " where input in (", ")"));
        }
        return filter;
    }
}
