package dev.tidemark.store.audit;

import dev.tidemark.definition.Input;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Retired;
import dev.tidemark.model.Run;
import dev.tidemark.model.UpstreamState;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Sql;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Runs;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The queries for the parts of {@code status} that are not stored with a run. */
public final class StatusQueries {
    private static final String RETIRED = """
        select pipeline, min(later.applied_at)
        from (select pipeline, max(definition_id) as last_id from tidemark_store.pipeline_versions group by 1) as known
        join tidemark_store.definitions as later on later.definition_id > last_id
        group by 1 order by pipeline collate "C"
        """;

    private StatusQueries() {}

    /** The retired pipelines, by name. */
    public static List<Retired> retired(Transaction transaction) {
        return transaction.sql().resultQuery(RETIRED).fetch(row -> {
            String name = row.get(0, String.class);
            return new Retired(
                    name,
                    row.get(1, Instant.class),
                    new Runs(transaction).current(name).orElse(null));
        });
    }

    /** The watermark that would publish a run's first pending window. */
    public static @Nullable String firstPendingEnd(Transaction transaction, RunView view) {
        return TextQuery.fetch(
                        transaction,
                        "select min(window_end) as first" + view.from(Relation.WINDOWS) + " and _status = 'pending'")
                .named()
                .get(0)
                .get("first");
    }

    /** Counts an input's rows that were added or voided since a run. {@code run} is null if the pipeline has none. */
    public static Backlog backlog(Transaction transaction, Input input, @Nullable Run run) {
        QueryResult.Row row = TextQuery.fetch(
                        transaction,
                        "select * from tidemark_store.backlog(" + Sql.literal(input.name()) + ", "
                                + (run == null ? "null" : run.id()) + ")")
                .named()
                .get(0);
        return new Backlog(input.name(), Long.parseLong(row.text("added")), Long.parseLong(row.text("voided")));
    }

    public static UpstreamState upstreamState(Transaction transaction, String pipeline) {
        QueryResult.Row row = TextQuery.fetch(
                        transaction, "select * from tidemark_store.upstream_state(" + Sql.literal(pipeline) + ")")
                .named()
                .get(0);
        String holder = row.get("held_back_by_run_id");
        return new UpstreamState(
                Boolean.parseBoolean(row.text("is_behind")),
                holder == null ? null : new Runs(transaction).get(Integer.parseInt(holder)));
    }

    /** Whether a run has a pending window that ends by a time. */
    public static boolean hasPendingBy(Transaction transaction, RunView view, long time) {
        return transaction.execute("select" + view.from(Relation.WINDOWS)
                + " and _status = 'pending' and window_end <= " + Sql.time(time) + " limit 1");
    }
}
