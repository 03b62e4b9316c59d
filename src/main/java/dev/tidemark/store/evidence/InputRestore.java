package dev.tidemark.store.evidence;

import static java.util.stream.Collectors.joining;

import dev.tidemark.model.QueryResult;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * Puts the rows of a pack into a new database, with their numbers and arrivals, so that its cuts mean the same there.
 */
public final class InputRestore {
    private static final String LEDGER = """
            create temporary table packed_ledger (input text, first_seq bigint not null, last_seq bigint not null, cut_id bigint not null,
                voided_in_cut_id bigint, load_id bigint, file text, stored_by text, stored_at timestamptz) on commit drop""";

    private static final String ENTRIES = """
            create temporary table packed_entries on commit drop as
            select row_number() over () as entry, input, range_agg(int8range(first_seq, last_seq, '[]')) as seqs,
                   (select min(cut_id) from tidemark_store.cuts where cut_id >= l.cut_id) as first_cut,
                   (select min(cut_id) from tidemark_store.cuts where cut_id >= l.voided_in_cut_id) as void_cut
            from packed_ledger as l
            group by input, first_cut, void_cut""";

    /** The rows were checked and computed when they were first stored, perhaps under another definition. */
    private static final String UNGUARD = """
            alter table %s disable trigger user, drop constraint if exists _validity,
                alter _arrived_at drop expression if exists""";

    private final Transaction transaction;

    public InputRestore(Transaction transaction) {
        this.transaction = transaction;
    }

    /** Call it once, before any rows are restored. */
    public void ledger(List<PackedInput> inputs, InputStream csv) throws IOException {
        String cuts = inputs.stream()
                .flatMap(input -> input.cuts().stream())
                .map(cut -> "(" + cut.id() + ")")
                .distinct()
                .collect(joining(", "));
        transaction.execute(
                "insert into tidemark_store.cuts (cut_id) overriding system value values " + cuts + ";" + LEDGER);
        transaction.copyCsvIn("packed_ledger", csv);
        transaction.execute(ENTRIES);
    }

    public void rows(PackedInput input, InputStream csv) throws IOException {
        String table = Sql.table(input.input());
        String name = Sql.literal(input.input().name());
        transaction.execute(UNGUARD.formatted(table));
        transaction.copyCsvIn(table + " (" + input.columnList() + ")", csv);
        transaction.execute("create unique index _seq_is_unique on " + table + " (_seq)");
        for (QueryResult.Row entry : TextQuery.fetch(
                        transaction, "select entry from packed_entries where input = " + name)
                .named()) {
            transaction.execute(SqlTemplate.of(getClass(), "restore_entry.sql")
                    .with("table", table)
                    .with("input", name)
                    .with("entry", entry.text("entry"))
                    .render());
        }
        transaction.execute("drop index tidemark_in._seq_is_unique; analyze " + table);
    }
}
