package dev.tidemark.store.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Words;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.stream.Stream;

/**
 * Captures a dimension by comparing its whole source with the stored versions, like a dbt snapshot.
 *
 * <p>For example, the input has shops 1 and 2, and the source now has shop 1 with a new name, and shop 3. The capture
 * stores three versions: shop 1 with its new name, shop 2 marked as deleted, and shop 3.
 */
public final class SnapshotCapture {
    private final Transaction transaction;
    private final Dimension dimension;
    /**
     * Whether the source has both {@code valid_from} and {@code valid_to}, and so keeps its own history. Each of its
     * rows is then a version, matched by key and {@code valid_from}, and a row that disappears is withdrawn rather than
     * deleted.
     */
    private final boolean isHistory;

    private final List<Column> identity;

    public SnapshotCapture(Transaction transaction, Dimension dimension) {
        this.transaction = transaction;
        this.dimension = dimension;
        isHistory = dimension.validTo() != null;
        identity = Stream.concat(dimension.key().stream(), Stream.ofNullable(isHistory ? dimension.validFrom() : null))
                .distinct()
                .toList();
    }

    /** The columns that the source need not have, because a capture fills them. */
    public List<Column> filled() {
        return Stream.of(dimension.validFrom(), dimension.deleted(), dimension.arrival())
                .flatMap(Stream::ofNullable)
                .filter(column -> !identity.contains(column))
                .toList();
    }

    /** Finds a version for each key that is new, changed or gone. */
    public Findings compare() {
        String keys = Sql.names(identity);
        if (isHistory) {
            dropSuperseded();
        }
        String repeated = Staging.value(
                transaction,
                "select row(" + keys + ")::text from " + Staging.TABLE + " group by " + keys
                        + " having count(*) > 1 limit 1");
        if (repeated != null) {
            throw TidemarkException.input("The source has the key " + Words.quote(repeated) + " more than once, so it"
                    + " has no one current value. Correct 'key', or give 'capture' a 'cursor' if the source is a log.");
        }
        boolean isFirst =
                Staging.value(transaction, "select 1 from " + Staging.compared(dimension) + " as _kept limit 1")
                        == null;
        Column from = dimension.validFrom();
        Findings findings = new Findings(transaction, dimension, identity);
        findings.add(
                String.format(
                        """
                        select %1$s, %3$s as _kind
                        from (select *, true as _there from %2$s) as _new
                        full join (select distinct on (%4$s) *, true as _there from %5$s as _kept
                                   order by %4$s, %6$s _arrived_at desc, _seq desc) as _old using (%4$s)
                        where case when _new._there is null then not %7$s
                                   else _old._there is null or %8$s is distinct from %9$s end""",
                        dimension.columns().stream()
                                .map(column -> value(column, isFirst) + " as " + Sql.name(column.name()))
                                .collect(joining(", ")),
                        Staging.TABLE,
                        "case when _new._there is null then " + Findings.Kind.GONE.sql()
                                + " when _old._there is null then " + Findings.Kind.NEW.sql() + " else "
                                + Findings.Kind.EDITED.sql() + " end",
                        keys,
                        Staging.compared(dimension),
                        from == null ? "" : Sql.name(from.name()) + " desc,",
                        Removal.marks(dimension, "_old"),
                        state("_new"),
                        state("_old")),
                keys);
        return findings;
    }

    /**
     * A history table may have several rows for one key and start. Only the one with the highest {@code version} counts
     * or, among equals, the one that has a length.
     */
    private void dropSuperseded() {
        Column version = dimension.version();
        String end = Sql.endOf(
                Sql.instant(dimension, requireNonNull(dimension.validTo())),
                dimension.inclusiveEnd(),
                dimension.zone());
        transaction.execute("""
                delete from %1$s where ctid in (
                    select _row from (
                        select ctid as _row, rank() over by_rank as _rank, row_number() over by_rank as _number, %4$s as _is_empty
                        from %1$s window by_rank as (partition by %2$s order by %3$s %4$s, case when %4$s then row(%5$s)::text end collate "C")) as _ranked
                    where _rank > 1 or _is_empty and _number > 1)""".formatted(
                        Staging.TABLE,
                        Sql.names(identity),
                        version == null ? "" : Sql.name(version.name()) + " desc nulls last,",
                        end + " <= " + Sql.instant(dimension, requireNonNull(dimension.validFrom())),
                        Sql.names(dimension.columns())));
    }

    private String isDeleted(String side) {
        Column deleted = dimension.deleted();
        return deleted == null ? "false" : "coalesce(" + side + "." + Sql.name(deleted.name()) + ", false)";
    }

    private String state(String side) {
        return Stream.concat(dimension.content().stream(), Stream.ofNullable(dimension.validTo()))
                .map(column -> side + "." + Sql.name(column.name()))
                .collect(joining(", ", "row(", ", " + isDeleted(side) + ")"));
    }

    private String value(Column column, boolean isFirst) {
        String name = Sql.name(column.name());
        if (identity.contains(column)) {
            return name;
        }
        if (column.equals(dimension.validTo())) {
            return "case when _new._there is null then "
                    + Removal.of(dimension).orElseThrow().value() + " else _new." + name + " end";
        }
        if (column.equals(dimension.deleted())) {
            return "_new._there is null or " + isDeleted("_new");
        }
        if (column.equals(dimension.validFrom())) {
            // Use the source's valid_from only if the key is new or the time has advanced. Otherwise the change would
            // rewrite the past, so it is dated now. On the first capture, a missing time can become -infinity instead.
            return String.format(
                    "case when _new.%1$s > _old.%1$s or (_old._there is null and _new.%1$s is not null) then _new.%1$s"
                            + " else %2$s end",
                    name,
                    isFirst && dimension.isBound(column)
                            ? "'-infinity'"
                            : "greatest(" + Staging.now(dimension, column) + ", _old." + name + ")");
        }
        if (column.equals(dimension.version()) && !column.equals(dimension.arrival())) {
            // A removal must not lose to the row that it removes.
            return "case when _new._there is null then _old." + name + " else _new." + name + " end";
        }
        return column.equals(dimension.arrival())
                ? "greatest(coalesce(_new." + name + ", " + Staging.now(dimension, column) + "), _old." + name + ")"
                : "_new." + name;
    }
}
