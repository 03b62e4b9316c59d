package dev.tidemark.store.audit;

import dev.tidemark.definition.Lookup;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Upstream;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.HandEdits;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.result.EventRows;
import dev.tidemark.store.result.Layout;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The views through which a reading role explains the runs of a pipeline's version. The owner reads the tables instead,
 * and those hold more than the pipeline shows: the rows that it leaves out, and the columns that no lookup selects.
 */
public final class ReaderViews {
    private static final String PREFIX = "explain_";
    private static final String EXISTING =
            "select 'tidemark_out.' || relname from pg_class where relnamespace = 'tidemark_out'::regnamespace and relkind = 'v' and relname ~ '^"
                    + PREFIX + "[0-9a-f]{16}_'";

    private final PipelineVersion version;
    private final Plan plan;
    private final String stem;

    ReaderViews(PipelineVersion version) {
        this.version = version;
        plan = version.pipeline().plan();
        stem = "tidemark_out." + PREFIX
                + Sha256.hex(version.name() + " " + version.replayKey()).substring(0, 16);
    }

    /** Makes the views that a pipeline lacks. Returns all that its readers need beside the pipeline's own schema. */
    public static List<String> ensure(Transaction transaction, Definitions definitions, String pipeline) {
        List<String> existing = existing(transaction);
        Set<String> needed = new LinkedHashSet<>();
        for (PipelineVersion variant : DiffFunctions.variants(transaction, definitions, pipeline)) {
            if (variant.pipeline().plan().streams().isEmpty()
                    && !variant.pipeline().plan().hasUpstream()) {
                continue;
            }
            new ReaderViews(variant).queries().forEach((view, query) -> {
                if (existing.contains(view)
                        || HandEdits.unlessAltered(
                                transaction,
                                "The readers' views of " + pipeline,
                                () -> transaction.execute("create view " + view + " as " + query))) {
                    needed.add(view);
                }
            });
            Layout.of(variant).events().replacements().ifPresent(needed::add);
        }
        return List.copyOf(needed);
    }

    /** An upgrade drops them, so that they are made again as the new release needs them. */
    public static void dropAll(Transaction transaction) {
        existing(transaction).forEach(view -> transaction.execute("drop view " + view));
    }

    private static List<String> existing(Transaction transaction) {
        return transaction.sql().fetch(EXISTING).getValues(0, String.class);
    }

    private Map<String, String> queries() {
        EventRows events = Layout.of(version).events();
        Map<String, String> queries = new LinkedHashMap<>();
        queries.put(stem + "_traced", events.selectByRun(Relation.TRACE, traced()));
        queries.put(stem + "_enriched", events.selectByRun(Relation.ENRICHED, enriched()));
        List<Lookup> lookups = version.pipeline().lookups();
        for (int i = 0; i < lookups.size(); i++) {
            Lookup lookup = lookups.get(i);
            queries.put(
                    stem + "_lookup" + i,
                    "select " + Sql.names(DiffPlan.shown(lookup)) + ", _arrived_at, _seq from "
                            + Sql.table(lookup.dimension()) + " where _seq in (select "
                            + Sql.name(lookup.version().name()) + " from ("
                            + events.selectByRun(Relation.TRACE, traced()) + ") as event)");
        }
        return queries;
    }

    /** What may be told of any event, whatever its outcome. */
    List<ResultColumn> traced() {
        Upstream upstream = version.pipeline().upstream();
        return Stream.of(
                        plan.columns(Relation.TRACE),
                        plan.columns(Relation.ENRICHED, List.of(Role.LOOKUP_VERSION)),
                        upstream == null
                                ? List.<ResultColumn>of()
                                : upstream.output().key())
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    private List<ResultColumn> enriched() {
        Stream<ResultColumn> arrival = plan.hasUpstream()
                ? Stream.empty()
                : Stream.of(
                        ResultColumn.of(Role.INPUT, version.pipeline().from().arrivedAt()));
        Set<String> names = new HashSet<>();
        return Stream.of(traced().stream(), plan.enrichedAndHidden().stream(), arrival)
                .flatMap(Function.identity())
                .filter(column -> names.add(column.name()))
                .toList();
    }

    /** A query for all of a run's events, with the {@link #traced} columns. */
    String traced(int runId) {
        return "select * from " + stem + "_traced where _run_id = " + runId;
    }

    /** A query for the events of a run that reached the operator, with all their columns. */
    String enriched(int runId) {
        return "select * from " + stem + "_enriched where _run_id = " + runId;
    }

    /** The view of the versions that a lookup has used. */
    String versions(Lookup lookup) {
        return stem + "_lookup" + version.pipeline().lookups().indexOf(lookup);
    }
}
