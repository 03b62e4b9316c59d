package dev.tidemark.store.rehearsal;

import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;

/** Copies tables from one database to another. Their names are quoted and qualified. */
record TableCopy(Transaction from, Transaction to) {
    private static final String DECLARATION =
            "format('%I %s', attname, format_type(atttypid, atttypmod)) || case when attcollation <> 0 then ' collate ' || attcollation::regcollation else '' end";

    /** Makes an empty table with the same columns, and none of the rules. */
    void create(String table) {
        to.execute("create table " + table + " (" + eachColumn(table, DECLARATION) + ")");
    }

    void rows(String table) {
        rows(table, eachColumn(table, "quote_ident(attname)"), "true");
    }

    /** Takes a list of columns, or {@code *}. */
    void rows(String table, String columns, String condition) {
        from.copyTo(
                "select " + columns + " from " + table + " where " + condition,
                to,
                columns.equals("*") ? table : table + " (" + columns + ")");
    }

    private String eachColumn(String table, String text) {
        return String.join(
                ", ",
                Throwaway.texts(
                        from,
                        "select " + text + " from pg_attribute where attrelid = " + Sql.literal(table)
                                + "::regclass and attnum > 0 and not attisdropped order by attnum"));
    }
}
