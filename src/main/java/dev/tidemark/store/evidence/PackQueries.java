package dev.tidemark.store.evidence;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Type;
import dev.tidemark.model.Cut;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.Selection;
import dev.tidemark.store.input.Cuts;
import java.util.List;
import java.util.stream.Stream;

/**
 * The queries for the tables of an evidence pack. Each gives the same bytes in any database that has the same rows,
 * whatever its collation, and whether or not a run was continued. Old packs are checked against these queries, so a
 * change to their output needs a new format of pack.
 */
public final class PackQueries {
    private static final String LEDGER = """
            select ledger.input collate "C" as input, lower(island) as first_seq, upper(island) - 1 as last_seq, ledger.cut_id,
                   case when v.cut_id <= ${newest_cut} then v.cut_id end as voided_in_cut_id, l.load_id, l.file,
                   coalesce(l.loaded_by, inserted_by) as stored_by, coalesce(l.loaded_at, inserted_at) as stored_at
            from tidemark_store.ledger
            left join tidemark_store.loads as l on l.load_id = ledger.load_id and l.format <> 'insert'
            left join tidemark_store.voids as v on v.load_id = ledger.load_id
            cross join unnest(seqs) as island
            where ${is_read}
            order by 1, 2""";

    private PackQueries() {}

    /** The rows that any of the runs read, exactly as they are stored. */
    public static String input(Transaction transaction, PackedInput input) {
        return "select " + input.columnList() + " from " + Sql.table(input.input()) + " where "
                + input.cuts().stream()
                        .map(cut -> Cuts.holdsRow(transaction, input.input(), cut))
                        .collect(joining(" or "))
                + " order by _seq";
    }

    /** Where those rows came from, and in which cut each was first seen or voided. */
    public static String ledger(Transaction transaction, List<PackedInput> inputs) {
        long newest = inputs.stream()
                .flatMap(input -> input.cuts().stream())
                .mapToLong(Cut::id)
                .max()
                .orElseThrow();
        String isRead = inputs.stream()
                .flatMap(input -> input.cuts().stream().map(cut -> Cuts.holdsEntry(transaction, input.input(), cut)))
                .collect(joining(" or "));
        return new SqlTemplate(LEDGER)
                .with("newest_cut", String.valueOf(newest))
                .with("is_read", isRead)
                .render();
    }

    /** The columns that the fingerprint covers, and {@code _seq}, which ties a row to its input. */
    public static String relation(RunView view, Relation relation) {
        Selection all = view.selection(relation);
        return canonical(new Selection(
                all.name(),
                all.columns().stream()
                        .filter(column -> column.counted() || column.role() == Role.SEQ)
                        .toList(),
                all.from(),
                all.order()));
    }

    /** The rows in a total order, with decimals in their shortest form and lists as JSON. */
    public static String canonical(Selection rows) {
        String values = rows.columns().stream()
                .map(column -> value(column) + " as " + Sql.name(column.name()))
                .collect(joining(", "));
        String order = Stream.concat(rows.order().stream(), rows.columns().stream())
                .distinct()
                .map(column -> Sql.name(column.name())
                        + (column.array() || column.type() == Type.TEXT || column.type() == Type.JSON
                                ? "::text collate \"C\""
                                : ""))
                .collect(joining(", "));
        return "select * from (select " + values + rows.from() + ") as packed order by " + order;
    }

    private static String value(ResultColumn column) {
        String name = Sql.name(column.name());
        if (column.type() != Type.DECIMAL) {
            return column.array() ? "to_jsonb(" + name + ")" : name;
        }
        return column.array()
                ? "(select jsonb_agg(trim_scale(_n) order by _i) from unnest(" + name
                        + ") with ordinality as _list (_n, _i))"
                : "trim_scale(" + name + ")";
    }
}
