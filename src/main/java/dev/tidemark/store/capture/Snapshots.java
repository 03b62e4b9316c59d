package dev.tidemark.store.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Load;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.SnapshotReport;
import dev.tidemark.row.Values;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Loads;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stores full snapshots of a dimension as the versions in which they differ from what is stored.
 *
 * <p>An unchanged key stores nothing, so a snapshot rests on the rows before it. When those change, because an older
 * snapshot is loaded or a load is voided, the next snapshot gains the rows that keep it as it was. They become part of
 * its load, and so go if that is voided.
 */
public final class Snapshots {
    /** The times to compare, each with the stored load that it belongs to, or NULL if it is being loaded. */
    private static final String TIMES = "pg_temp._snapshot_times";

    private static final String CHANGES = "pg_temp._snapshot_changes";

    /** Finds the snapshots that rest on the rows at some times, and stages what each of them holds. */
    private static final String PROTECT = """
            with _changed (_time) as (${changed})
            insert into ${times}
            select taken_at::${type}, max(load_id) from ${known} as _known
            where taken_at::${type} not in (select _time from ${times})
              and (taken_at in (select (select min(taken_at) from ${known} as _later where taken_at > _time::timestamptz) from _changed)
                   or taken_at in (select _time::timestamptz from _changed) and load_id > ${voided})
            group by taken_at;
            insert into ${staged}
            select ${values}
            from (select *, lead(${start}) over (partition by ${key} order by ${start}, _arrived_at, _seq) as _until
                  from ${before} as _before) as _version
            join ${times} on _load_id is not null and ${start} <= _time and (_time < _until or _until is null)
            where ${deleted} is not true""";

    private final Transaction transaction;
    private final Dimension dimension;
    private final Column start;
    private final Column deleted;

    /** Waits for other snapshots and captures of the dimension, and makes an empty {@link Staging#TABLE}. */
    public Snapshots(Transaction transaction, Dimension dimension) {
        this.transaction = transaction;
        this.dimension = dimension;
        start = requireNonNull(dimension.validFrom());
        deleted = requireNonNull(dimension.deleted());
        Staging.begin(transaction, dimension);
        execute("""
                drop table if exists ${times}, ${changes};
                create temporary table ${times} (_time ${type}, _load_id bigint) on commit drop""");
    }

    /** Keeps an input's other snapshots as they were, now that this transaction has voided one of its loads. */
    public static void afterVoid(Transaction transaction, Input input, long loadId) {
        if (input instanceof Dimension dimension
                && dimension.obstacleToSnapshots().isEmpty()
                && transaction.execute("select from tidemark_store.snapshots where input = " + Sql.literal(input.name())
                        + " limit 1")) {
            Snapshots snapshots = new Snapshots(transaction, dimension);
            String voided =
                    "select * from %s where _seq <@ (select range_agg(seqs) from tidemark_store.ledger where load_id = %d)"
                            .formatted(Sql.table(input), loadId);
            snapshots.protect(
                    "select distinct " + Sql.name(snapshots.start.name()) + " from (" + voided + ") as _voided",
                    "(" + Staging.kept(input) + " union all " + voided + ")",
                    loadId);
        }
    }

    /**
     * Stores the staged snapshots as a load.
     *
     * @param time the one time of the file, as a value of {@code valid_from}; null if its rows give their own
     */
    public SnapshotReport store(Load.Origin origin, @Nullable Long time) {
        long listed = Staging.count(transaction, Staging.TABLE);
        refuseRepeats();
        execute(
                time == null
                        ? "insert into ${times} select distinct ${start} from ${staged}"
                        : "insert into ${times} values (" + Sql.literal(Values.text(start.type(), time)) + ")");
        long times = Staging.count(transaction, TIMES);
        protect("select _time from " + TIMES, Staging.kept(dimension), Long.MAX_VALUE);
        String own = render("${changes} join ${times} on ${start} = _time and _load_id is null");
        String restated = Staging.value(
                transaction,
                "select max(load_id) from " + own
                        + render(" join ${known} as _known on taken_at = _time::timestamptz"));
        String emptied = Staging.value(transaction, render("""
                select _time from (select _time, 1 as _ends from ${changes} join ${times} on ${start} = _time and _load_id is null where ${deleted}
                                   union all select ${start}, -1 from ${staged}) as _rows
                group by _time having sum(_ends) > 0 order by 1 limit 1"""));
        long ended = Staging.count(transaction, own + render(" where ${deleted}"));
        long rows = insert("is null");
        long loadId = new Loads(transaction).record(dimension, origin, rows, 0);
        execute("insert into tidemark_store.snapshots select ${name}, _time, " + loadId
                + " from ${times} where _load_id is null");
        return new SnapshotReport(
                loadId, rows, times, listed, ended, restated == null ? null : Long.valueOf(restated), emptied);
    }

    private void refuseRepeats() {
        String repeated = Staging.value(transaction, render("""
                select concat_ws(', ', ${key_and} ${start}) from ${staged} group by ${key}, ${start}
                having min(${state}) <> max(${state}) limit 1"""));
        if (repeated != null) {
            throw TidemarkException.input("The snapshot has different rows for " + Words.quote(repeated)
                    + ", so that key has no one value then. Check that 'key' has all its columns.");
        }
    }

    /** Compares all that is staged, and stores what the later snapshots need. */
    private void protect(String changedTimes, String rowsBefore, long voidedLoad) {
        transaction.execute(template(PROTECT)
                .with("changed", changedTimes)
                .with("before", rowsBefore)
                .with("voided", Long.toString(voidedLoad))
                .with(
                        "values",
                        values(column -> column.equals(start)
                                ? "_time"
                                : column.equals(dimension.arrival()) ? "null" : Sql.name(column.name())))
                .render());
        Staging.end(transaction);
        Column arrival = dimension.arrival();
        transaction.execute("analyze " + TIMES + "; create temporary table " + CHANGES + " on commit drop as "
                + template(SqlTemplate.read(Snapshots.class, "snapshot_changes.sql"))
                        .with("arrival", arrival == null ? "0" : Sql.name(arrival.name()))
                        .with("ended", values(this::whenEnded))
                        .with("values", values(this::stored))
                        .render());
        for (QueryResult.Row later : TextQuery.fetch(
                        transaction,
                        render(
                                "select distinct _load_id from ${changes} join ${times} on ${start} = _time and _load_id is not null order by 1"))
                .named()) {
            new Loads(transaction).extend(later.number("_load_id"), insert("= " + later.number("_load_id")));
        }
    }

    private long insert(String ofLoad) {
        return Staging.insert(
                transaction,
                dimension,
                render("select * from ${changes} where ${start} in (select _time from ${times} where _load_id " + ofLoad
                        + ") order by ${start}, ${key}"));
    }

    private String whenEnded(Column column) {
        if (column.equals(start) || dimension.key().contains(column)) {
            return Sql.name(column.name());
        }
        return column.equals(deleted) ? "true" : "null";
    }

    private String stored(Column column) {
        String name = Sql.name(column.name());
        if (column.equals(dimension.arrival()) && !column.equals(start)) {
            // A row that restates another must not arrive before it.
            return "greatest(coalesce(" + name + ", " + Staging.now(dimension, column) + "), _arrival_before)";
        }
        return column.equals(deleted) ? name + " is true" : name;
    }

    private String values(Function<Column, String> value) {
        return dimension.columns().stream()
                .map(column ->
                        "(" + value.apply(column) + ")::" + column.type().sql() + " as " + Sql.name(column.name()))
                .collect(joining(", "));
    }

    private void execute(String statements) {
        transaction.execute(render(statements));
    }

    private String render(String text) {
        return template(text).render();
    }

    private SqlTemplate template(String text) {
        String name = Sql.literal(dimension.name());
        List<Column> key =
                dimension.key().stream().filter(column -> !column.equals(start)).toList();
        return new SqlTemplate(text)
                .with("name", name)
                .with("key", Sql.key(dimension))
                .with("key_and", key.isEmpty() ? "" : Sql.names(key) + ",")
                .with("start", Sql.name(start.name()))
                .with("type", start.type().sql())
                .with("deleted", Sql.name(deleted.name()))
                .with("columns", Sql.names(dimension.columns()))
                .with("content", Sql.names(dimension.content()))
                .with(
                        "state",
                        "hash_record_extended(row("
                                + Sql.names(Stream.concat(dimension.content().stream(), Stream.of(deleted))
                                        .toList()) + "), 0)")
                .with("kept", Staging.kept(dimension))
                .with("staged", Staging.TABLE)
                .with("times", TIMES)
                .with("changes", CHANGES)
                .with(
                        "known",
                        "(select * from tidemark_store.snapshots where input = " + name
                                + " and not exists (select from tidemark_store.voids where voids.load_id = snapshots.load_id))");
    }
}
