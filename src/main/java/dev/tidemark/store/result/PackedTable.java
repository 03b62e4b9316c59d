package dev.tidemark.store.result;

import static java.util.stream.Collectors.joining;

import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * A result table with so many columns that a row might not fit on a page. TOAST moves long values out of a row, but
 * never short ones, so the columns are packed into composite values of 32 each. A view with the table's usual name
 * unpacks them, and a trigger on that view packs the rows copied into it. Other code can therefore treat it as an
 * ordinary table.
 */
final class PackedTable {
    /** A page's room for one row, less its header. */
    private static final int ROOM = 7900;

    /** The most that a value of varying length leaves in a row, with the padding after it. */
    private static final int WIDEST_INLINE = 32;

    private static final int COLUMNS_A_PACK = 32;

    private final String name;
    private final List<StoredColumn> columns;
    private final List<StoredColumn> plain;
    private final List<List<StoredColumn>> packs = new ArrayList<>();

    /**
     * Takes the table's unqualified name. The {@code filtered} columns stay unpacked, for indexes and filters to use.
     */
    PackedTable(String name, List<StoredColumn> columns, Set<String> filtered) {
        this.name = name;
        this.columns = columns;
        plain = columns.stream()
                .filter(column -> filtered.contains(column.name()))
                .toList();
        List<StoredColumn> rest =
                columns.stream().filter(column -> !plain.contains(column)).toList();
        for (int from = 0; from < rest.size(); from += COLUMNS_A_PACK) {
            packs.add(rest.subList(from, Math.min(from + COLUMNS_A_PACK, rest.size())));
        }
    }

    boolean isNeeded() {
        return columns.stream()
                        .mapToInt(column -> column.isOfFixedLength() ? Long.BYTES : WIDEST_INLINE)
                        .sum()
                > ROOM;
    }

    /** The table that holds the rows. */
    String base() {
        return named("_packed");
    }

    boolean exists(Transaction transaction) {
        return transaction.execute("select where to_regclass(" + Sql.literal(base()) + ") is not null");
    }

    String create() {
        StringJoiner statements = new StringJoiner(";\n");
        StringJoiner declared = new StringJoiner(", ").add(StoredColumn.declare(plain));
        StringJoiner packed = new StringJoiner(", ").add(fromNew(plain));
        Map<StoredColumn, String> holders = new HashMap<>();
        for (int i = 0; i < packs.size(); i++) {
            String pack = "_pack" + i;
            statements.add("create type " + named(pack) + " as (" + StoredColumn.declare(packs.get(i)) + ")");
            declared.add(pack + " " + named(pack));
            packed.add("row(" + fromNew(packs.get(i)) + ")");
            packs.get(i).forEach(column -> holders.put(column, "(" + pack + ")."));
        }
        String unpacked = columns.stream()
                .map(column -> holders.getOrDefault(column, "") + column.quoted())
                .collect(joining(", "));
        return statements
                .add("create table " + base() + " (" + declared + ")")
                .add("create view " + named("") + " as select " + unpacked + ", ctid from " + base())
                .add("create function " + named("") + "() returns trigger language plpgsql as "
                        + Sql.literal("begin insert into " + base() + " values (" + packed + "); return new; end"))
                .add("create trigger pack instead of insert on " + named("") + " for each row execute function "
                        + named("") + "()")
                .toString();
    }

    private static String fromNew(List<StoredColumn> of) {
        return of.stream().map(column -> "new." + column.quoted()).collect(joining(", "));
    }

    private String named(String suffix) {
        return "tidemark_out." + Sql.name(name + suffix);
    }
}
