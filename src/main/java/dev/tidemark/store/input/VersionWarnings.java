package dev.tidemark.store.input;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.InclusiveEnd;
import dev.tidemark.definition.Words;
import dev.tidemark.model.QueryResult;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what is doubtful about the versions within one load of a dimension. */
public final class VersionWarnings {
    private static final int MAX_NAMED = 5;

    /** The load's rows, with the columns that say how each is versioned. */
    private static final String LOADED = """
            select row(${key_columns})::text as key, ${start} as start, ${end} as written_end, ${version} as version,
                   _arrived_at, _seq, hash_record_extended(row(${columns}), 0) as content
            from ${table}
            where _seq between (select min(first_seq) from tidemark_store.ledger where load_id = ${load})
                           and (select max(last_seq) from tidemark_store.ledger where load_id = ${load})
              and _seq <@ (select range_agg(seqs) from tidemark_store.ledger where load_id = ${load})""";

    private static final String TIES = """
            select key, start, count(*) over () as found, count(*) filter (where is_emptied) over () as emptied
            from (select key, start, min(_seq) as first_seq,
                         max(_seq) filter (where ${stop} <= start) > max(_seq) filter (where ${stop} > start) as is_emptied
                  from (${loaded}) as loaded
                  group by key, start, version, _arrived_at having min(content) <> max(content)) as ties
            order by first_seq limit 1""";

    /** It is enough to compare neighbours: if any two ranges of a key overlap, so do two that are adjacent by start. */
    private static final String NEIGHBOURS = """
            with standing as (
                select distinct on (key, start) *, ${stop} as stop from (${loaded}) as loaded
                order by key, start, version desc nulls last, _arrived_at desc, _seq desc),
            pairs as (
                select *, lag(start) over by_start as previous_start, lag(stop) over by_start as previous_stop
                from standing where start < stop or ${keeps_empty} window by_start as (partition by key order by start))
            (select 'overlap' as kind, concat(key, ': [', previous_start, ', ', previous_stop, ') overlaps [', start, ', ', stop, ')') as example,
                    count(*) over () as found
             from pairs where start < previous_stop and start < stop order by _seq limit ${limit})
            union all
            select case when start = previous_stop then 'none' ${steps} else 'gap' end, null, count(*)
            from pairs where start >= previous_stop group by 1""";

    private final Transaction transaction;
    private final Dimension dimension;
    private final String loaded;
    private final List<String> warnings = new ArrayList<>();

    private VersionWarnings(Transaction transaction, Dimension dimension, long loadId) {
        this.transaction = transaction;
        this.dimension = dimension;
        Column version = dimension.version();
        loaded = new SqlTemplate(LOADED)
                .with("key_columns", Sql.names(dimension.key()))
                .with("start", instant(dimension.validFrom()))
                .with("end", instant(dimension.validTo()))
                .with("version", version == null ? "0" : Sql.name(version.name()))
                .with("columns", Sql.names(dimension.columns()))
                .with("table", Sql.table(dimension))
                .with("load", Long.toString(loadId))
                .render();
    }

    public static List<String> of(Transaction transaction, Dimension dimension, long loadId) {
        VersionWarnings review = new VersionWarnings(transaction, dimension, loadId);
        transaction.execute("set local jit = off; set local work_mem = '64MB'");
        review.findTies();
        if (dimension.validTo() != null) {
            review.compareNeighbours();
        }
        return review.warnings;
    }

    private String instant(@Nullable Column column) {
        return column == null ? "null::timestamptz" : Sql.instant(dimension, column);
    }

    private String stop() {
        return Sql.endOf("written_end", dimension.inclusiveEnd(), dimension.zone());
    }

    private void findTies() {
        for (QueryResult.Row tie : TextQuery.fetch(
                        transaction,
                        new SqlTemplate(TIES)
                                .with("loaded", loaded)
                                .with("stop", stop())
                                .render())
                .named()) {
            boolean hasStart = dimension.validFrom() != null;
            warnings.add(dimension.name() + " has rows that share " + (hasStart ? "a key and a start" : "a key")
                    + " but differ: " + Words.count(tie.number("found"), "case") + ", such as "
                    + (dimension.key().isEmpty() ? "the rows" : Words.printable(tie.text("key")))
                    + (hasStart ? " from " + tie.text("start") : "")
                    + ". The last in the load wins"
                    + (tie.number("emptied") == 0
                            ? ""
                            : ", and in " + Words.count(tie.number("emptied"), "case")
                                    + " that row has no length, so lookups lose the version that has one")
                    + ". Check that 'key' has all its columns, or order such rows by a "
                    + (dimension.version() == null ? "" : "finer ") + "'version'");
        }
    }

    private void compareNeighbours() {
        String query = new SqlTemplate(NEIGHBOURS)
                .with("loaded", loaded)
                .with("stop", stop())
                // Where ends are inclusive after all, a version of one day looks like one of no length.
                .with("keeps_empty", dimension.inclusiveEnd() == null ? "start = stop" : "false")
                .with("limit", Integer.toString(MAX_NAMED))
                .with(
                        "steps",
                        Stream.of(InclusiveEnd.values())
                                .map(step -> "when start = " + Sql.endOf("previous_stop", step, dimension.zone())
                                        + " then " + Sql.literal(Words.of(step)))
                                .collect(joining(" ")))
                .render();
        Map<String, Long> counts = new HashMap<>();
        for (QueryResult.Row row : TextQuery.fetch(transaction, query).named()) {
            counts.put(row.text("kind"), row.number("found"));
            if (row.text("kind").equals("overlap")) {
                warnings.add(dimension.name() + " " + Words.printable(row.text("example"))
                        + "; the later arrival, then the later start, wins");
            }
        }
        long overlaps = counts.getOrDefault("overlap", 0L);
        if (overlaps > MAX_NAMED) {
            warnings.add(
                    dimension.name() + " has " + Words.count(overlaps - MAX_NAMED, "more overlap") + " in this load");
        }
        if (dimension.inclusiveEnd() == null && !counts.containsKey("none")) {
            suggestInclusiveEnds(counts);
        }
    }

    /** A key may also be absent for a while, so longer gaps count against a step only if they are the more common. */
    private void suggestInclusiveEnds(Map<String, Long> gaps) {
        Stream.of(InclusiveEnd.values())
                .map(Words::of)
                .filter(step -> gaps.getOrDefault(step, 0L) >= gaps.getOrDefault("gap", 1L))
                .max(Comparator.comparing(gaps::get))
                .ifPresent(step -> warnings.add("the versions of " + dimension.name() + " end one " + step
                        + " before the next begins, and lookups find nothing in between. If an end is the last valid "
                        + step
                        + ", give the dimension 'inclusive_end: " + step + "'. That needs no new load"));
    }
}
