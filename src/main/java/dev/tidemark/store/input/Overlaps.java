package dev.tidemark.store.input;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.BinaryRows;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.ArrayList;
import java.util.List;

/** Finds the validity ranges that overlap within one load of a dimension. */
public final class Overlaps {
    private static final int MAX_NAMED = 5;

    private Overlaps() {}

    /** Returns a warning for each of the first few overlaps in a load, and one that counts the rest. */
    public static List<String> within(Transaction transaction, Dimension dimension, long loadId) {
        Column from = dimension.validFrom();
        Column to = dimension.validTo();
        if (from == null || to == null) {
            return List.of();
        }
        // It is enough to compare neighbours: if any two ranges of a key overlap, so do two that are adjacent when
        // sorted by start.
        String query = String.format(
                """
                select concat(key, ': [', previous_start, ', ', previous_stop, ') overlaps [', start, ', ', stop, ')'),
                       count(*) over ()
                from (select *, lag(start) over by_start as previous_start, lag(stop) over by_start as previous_stop
                      from (select row(%s)::text as key, %s as start, coalesce(%s, 'infinity') as stop, i._seq
                            from %s as i, tidemark_store.ledger as _entry
                            where _entry.load_id = %d and i._seq between _entry.first_seq and _entry.last_seq
                              and i._seq <@ _entry.seqs) as loaded
                      where start < stop
                      window by_start as (partition by key order by start, _seq)) as ranges
                where start < previous_stop order by _seq limit %d""",
                dimension.key().stream()
                        .map(column -> "i." + Sql.name(column.name()))
                        .collect(joining(", ")),
                Sql.instant("i." + Sql.name(from.name()), from.type(), dimension.zone()),
                Sql.instant("i." + Sql.name(to.name()), to.type(), dimension.zone()),
                Sql.table(dimension),
                loadId,
                MAX_NAMED);
        List<String> warnings = new ArrayList<>();
        long found = 0;
        BinaryRows rows = transaction.copyOut(query);
        for (byte[] row = rows.next(); row != null; row = rows.next()) {
            RowReader fields = RowReader.atField(row, 0);
            warnings.add(dimension.name() + " " + Words.printable((String) fields.readPresent(Type.TEXT))
                    + "; the later arrival, then the later start, wins");
            found = fields.readLong();
        }
        if (found > MAX_NAMED) {
            warnings.add(dimension.name() + " has " + Words.count(found - MAX_NAMED, "more overlap") + " in this load");
        }
        return warnings;
    }
}
