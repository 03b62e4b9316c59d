package dev.tidemark.store.capture;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the source's newest row for an identity, such as an order's id, is not the input's last row for it. A
 * cursor alone misses these: an edit that kept its cursor value, a row that is gone, and one that has come back.
 *
 * <p>The source may be a log with several rows for an identity, so only the newest are compared. Storing an older one
 * again would make it the last.
 *
 * @param version the column that orders an identity's rows before their arrival does
 */
record Reconciliation(
        Input input,
        Column cursor,
        List<Column> identity,
        @Nullable Column version) {
    private static final String QUERY = """
            with _stored as (
                select ${columns}, _arrived_at, false as _is_new, _seq from ${kept}
                union all
                select ${columns}, ${arrival}, true, _position from ${found}),
            -- The input's last row for each identity, as a replay would find it.
            _last as (
                select distinct on (${identity}) *
                from (select *, ${stored_version} as _version from _stored as _row where row(${identity}) is not null) as _rows
                order by ${identity}, _version desc nulls last, _arrived_at desc, _is_new desc, _seq desc),
            -- The source's newest row for each identity, or several if they tie.
            _newest as (
                select *
                from (select *, ${arrival} as _arrived_at,
                             rank() over (partition by ${identity} order by _version desc nulls last, ${cursor} desc nulls last) as _rank
                      from (select *, ${source_version} as _version from ${staged} as _row where row(${identity}) is not null) as _rows) as _ranked
                where _rank = 1),
            _compared as (
                select ${values},
                       case when _new._rank is null then ${gone}
                            when _old._seq is null then ${new}
                            when ${would_lose} then ${outdated}
                            else ${edited} end as _kind,
                       ${is_same} as _is_same
                from _newest as _new ${join} join _last as _old using (${identity})
                where _new._rank is not null or not ${was_removed})
            -- An identity is in order if any of its newest rows is the same as its last.
            select ${columns}, _kind
            from (select distinct on (${identity}) * from _compared
                  order by ${identity}, _is_same desc, case when not _is_same then row(${columns})::text end collate "C" desc) as _best
            where not _is_same""";

    /**
     * A query for the rows that differ, with their kinds. It counts the {@link Findings} so far as stored.
     *
     * @param kept what follows FROM to give the stored rows that the staged ones are compared with
     * @param findsGone whether the whole source is staged, so that a row that it lacks is gone
     */
    String query(String kept, boolean findsGone) {
        Column arrival = input.arrival();
        String cursorName = Sql.name(cursor.name());
        return new SqlTemplate(QUERY)
                .with("columns", Sql.names(input.columns()))
                .with("identity", Sql.names(identity))
                .with("cursor", cursorName)
                .with("kept", kept)
                .with("found", Findings.TABLE)
                .with("staged", Staging.TABLE)
                .with(
                        "arrival",
                        arrival == null
                                ? "statement_timestamp()"
                                : Sql.instant(Sql.name(arrival.name()), arrival.type(), input.zone()))
                .with("stored_version", version("_arrived_at, _is_new, _seq"))
                .with("source_version", version(cursorName + " nulls first"))
                .with(
                        "values",
                        input.columns().stream()
                                .map(column -> value(column) + " as " + Sql.name(column.name()))
                                .collect(joining(", ")))
                .with("would_lose", wouldLose())
                .with(
                        "is_same",
                        "(_new._rank is not null and _old._seq is not null and " + content("_new")
                                + " is not distinct from " + content("_old") + ")")
                .with("was_removed", Removal.marks(input, "_old"))
                .with("join", findsGone ? "full" : "left")
                .with("gone", Findings.Kind.GONE.sql())
                .with("new", Findings.Kind.NEW.sql())
                .with("outdated", Findings.Kind.OUTDATED.sql())
                .with("edited", Findings.Kind.EDITED.sql())
                .render();
    }

    /** A row's version, as the replay takes it: a deleted row without one has the highest before it. */
    private String version(String order) {
        return version == null
                ? "0"
                : "case when %1$s is null and %2$s then max(%1$s) over (partition by %3$s order by %4$s) else %1$s end"
                        .formatted(Sql.name(version.name()), Removal.marks(input, "_row"), Sql.names(identity), order);
    }

    private String wouldLose() {
        String hasLowerVersion =
                "_new._version < _old._version or _new._version is null and _old._version is not null and not "
                        + Removal.marks(input, "_new");
        return input.arrival() == null
                ? hasLowerVersion
                : hasLowerVersion
                        + " or _new._arrived_at < _old._arrived_at and (_new._version > _old._version or _new._version is not null and _old._version is null) is not true";
    }

    /** What an edit can change. Where a flag says that a row is deleted, NULL means the same as false. */
    private String content(String alias) {
        return input.columns().stream()
                .filter(column -> !column.equals(input.arrival()))
                .map(column -> column.type() == Type.BOOLEAN && removal(column).isPresent()
                        ? Removal.marks(input, alias)
                        : alias + "." + Sql.name(column.name()))
                .collect(joining(", ", "row(", ")"));
    }

    /** A column of the row to store: the source's or, if the row is gone, the last stored row's. */
    private String value(Column column) {
        String name = Sql.name(column.name());
        // A removal arrives now, unless that column has another role too, such as the event time.
        boolean arrivesNow = column.equals(input.arrival())
                && input.roles().values().stream()
                                .filter(role -> role.contains(column))
                                .count()
                        == 1;
        String ifGone = removal(column)
                .map(Removal::value)
                .orElse(
                        arrivesNow
                                ? "greatest(" + Staging.now(input, column) + ", _old." + name + ")"
                                : "_old." + name);
        return "case when _new._rank is null then " + ifGone + " else _new." + name + " end";
    }

    private Optional<Removal> removal(Column column) {
        return Removal.of(input).filter(removal -> removal.column().equals(column));
    }
}
