package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Upstream;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.result.EventRows;
import java.util.List;

/** Fills what {@code run/given_digests.sql} and {@code run/given_rows.sql} need beyond the templates for a stream. */
record GivenRows(Upstream upstream, EventRows events, String side) {
    private static final String NO_REPLACEMENTS = "(select 0::bigint as _replaces_index, 0 as _segment where false)";

    String digests() {
        return fill(SqlTemplate.of(getClass(), "run/given_digests.sql"))
                .with("side", side)
                .with("event_table", events.stored())
                .with("digest", side.equals("old") ? "1" : "2")
                .with("replacement_table", events.replacements().orElse(NO_REPLACEMENTS))
                .render();
    }

    SqlTemplate fill(SqlTemplate template) {
        List<ResultColumn> key = upstream.output().key();
        String identity = key.get(0).role() == Role.SOURCE_SEQ
                ? events.value(key.get(0))
                : "(hashtextextended(row(" + values(key) + ")::text, 0) | (1::bigint << 63))";
        return template.with("identity", identity)
                .with("first_key", events.value(key.get(0)))
                .with("content", values(upstream.output().columns()))
                .with("upstream_key", RowKeys.json(key, events::value))
                .with(
                        "join_replaced",
                        events.replacements()
                                .map(table -> "\n    left join " + table
                                        + " as later on later._replaces_index = r._seq and later._segment = any (runs."
                                        + side + "_segments)")
                                .orElse(""));
    }

    private String values(List<ResultColumn> columns) {
        return columns.stream().map(events::value).collect(joining(", "));
    }
}
