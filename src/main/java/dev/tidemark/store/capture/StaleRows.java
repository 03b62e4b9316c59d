package dev.tidemark.store.capture;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.EventStream;
import dev.tidemark.model.QueryResult;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.util.Objects;

/**
 * Counts the stored rows of a stream without {@code changes} that its source no longer has in that form.
 *
 * @param edited those whose id is still there or, in a stream without ids, whose cursor value is
 * @param gone the others
 */
public record StaleRows(long edited, long gone) {
    /** The whole source must be staged. */
    public static StaleRows of(Transaction transaction, EventStream stream, Column cursor) {
        String identity =
                Sql.name(Objects.requireNonNullElse(stream.id(), cursor).name());
        QueryResult.Row counts = TextQuery.fetch(transaction, """
                select count(_there) as edited, count(*) - count(_there) as gone
                from (select %1$s from %2$s as _kept except select %1$s from %3$s) as _stale
                left join (select distinct %4$s, true as _there from %3$s) as _source using (%4$s)""".formatted(
                                Sql.names(stream.columns()), Staging.compared(stream), Staging.TABLE, identity))
                .named()
                .get(0);
        return new StaleRows(counts.number("edited"), counts.number("gone"));
    }
}
