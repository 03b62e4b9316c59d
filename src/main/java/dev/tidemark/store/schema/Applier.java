package dev.tidemark.store.schema;

import static dev.tidemark.store.generated.Tables.DEFINITIONS;
import static dev.tidemark.store.generated.Tables.PIPELINES;
import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Rules;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.DefinitionChanges;
import dev.tidemark.plan.InputChange;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.PlanJson;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.BriefLocks;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.DiffFunctions;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Loads;
import dev.tidemark.store.catalog.ReplayKey;
import dev.tidemark.store.check.CheckQueries;
import dev.tidemark.store.generated.tables.records.ExpressionsRecord;
import dev.tidemark.store.generated.tables.records.InputExpressionsRecord;
import dev.tidemark.store.generated.tables.records.PipelineVersionsRecord;
import dev.tidemark.store.input.InputComments;
import dev.tidemark.store.input.InputTables;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.ResultViews;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.JSONB;
import org.jooq.impl.DSL;

/** Stores a definition, and makes the tables and views that it needs: all of it, or nothing. */
public final class Applier {
    /** Lets in one change of the definition, or of grants, at a time. */
    static final String LOCK = "select pg_advisory_xact_lock(hashtextextended('tidemark apply', 0));";

    private static final String BLOCKED = "An open transaction is using a table or view that the definition changes."
            + " Nothing was changed: apply it again when that transaction has ended.";

    /** What an {@code apply} did, or would do: a line for each change, and a warning for each thing that is retired. */
    public record Applied(List<String> changes, List<String> retirements) {}

    /** What to do with a definition that is not of the database's project. */
    public enum OtherProject {
        REFUSE,
        ADOPT
    }

    private final Transaction transaction;
    private final DSLContext sql;
    private final Definitions definitions;
    private final Definition definition;
    private final Set<String> altered;
    private final List<String> changes = new ArrayList<>();
    private final List<String> refusals = new ArrayList<>();

    private Applier(Transaction transaction, Definition definition, Set<String> altered) {
        this.altered = altered;
        this.transaction = transaction;
        this.definition = definition;
        sql = transaction.sql();
        definitions = new Definitions(transaction);
    }

    /** Applies a definition, and says what changed. */
    public static Applied apply(Database database, Definition definition) {
        return apply(database, definition, OtherProject.REFUSE);
    }

    public static Applied apply(Database database, Definition definition, OtherProject other) {
        return attempt(database, transaction -> apply(transaction, definition, other));
    }

    private static Applied apply(Transaction transaction, Definition definition, OtherProject other) {
        return new Applier(transaction, definition, Set.of())
                .apply(other, pipeline -> CheckQueries.validate(transaction, pipeline));
    }

    /** Applies a definition in a throwaway database, which may lack the tables that its checks read. */
    public static Applied rehearse(Database throwaway, Definition definition, OtherProject other) {
        return attempt(
                throwaway, transaction -> new Applier(transaction, definition, Set.of()).apply(other, pipeline -> {}));
    }

    /**
     * Stores the current definition again if its plans have changed. Its checks are not tried, because a check on a
     * table that has since been dropped would block the upgrade, and with it the {@code apply} that removes the check.
     *
     * @param altered the pipelines whose views must not be touched
     */
    static void replan(Transaction transaction, Definition replanned, Set<String> altered) {
        new Applier(transaction, replanned, altered).apply(OtherProject.REFUSE, pipeline -> {});
    }

    /** Says what {@link #apply} would change, or refuses as it would, by doing the same and rolling it back. */
    public static Applied dryRun(Database database, Definition definition, OtherProject other) {
        return attempt(database, transaction -> {
            transaction.execute("savepoint untouched");
            Applied applied = apply(transaction, definition, other);
            transaction.execute("rollback to untouched");
            return applied;
        });
    }

    private static Applied attempt(Database database, Function<Transaction, Applied> work) {
        try {
            return BriefLocks.call(database, BLOCKED, work);
        } catch (TidemarkException failure) {
            throw explained(failure);
        }
    }

    private static TidemarkException explained(TidemarkException failure) {
        return switch (Failures.state(failure)) {
            case "54011" ->
                TidemarkException.input(
                        "The definition needs a table, view or diff of more than PostgreSQL's 1,600 columns; nothing was"
                                + " changed. A pipeline without a window may have up to 790 columns, since diff shows each"
                                + " twice, and columns that were retired still count. Declare only those that are needed.",
                        failure);
            case "22P05" ->
                TidemarkException.input(
                        "The definition has a character that the database cannot hold; nothing was changed. "
                                + Failures.message(failure),
                        failure);
            default -> failure;
        };
    }

    private Applied apply(OtherProject other, Consumer<Pipeline> validateChecks) {
        transaction.execute(LOCK + BriefLocks.SETTING);
        Definition before = definitions.currentOrNone();
        if (other == OtherProject.REFUSE) {
            before.requireSameProject(definition);
        }
        if (before.source().equals(definition.source()) && plans(before).equals(plans(definition))) {
            return new Applied(List.of(), List.of());
        }
        definition
                .inputs()
                .values()
                .forEach(input -> InputTables.apply(transaction, input, changes::add, refusals::add));
        definition.inputs().values().forEach(input -> refuseNewIdentity(before, input));
        Map<String, List<Layout>> layouts = new HashMap<>();
        for (Pipeline pipeline : definition.pipelines().values()) {
            List<Layout> stored = definitions.layouts(pipeline.name());
            layouts.put(pipeline.name(), stored);
            refusals.addAll(new ResultViews(pipeline.name(), stored).conflicts(pipeline.plan()));
        }
        if (!refusals.isEmpty()) {
            throw TidemarkException.input("The definition does not fit what is stored; nothing was changed.\n  "
                    + String.join("\n  ", refusals));
        }
        int id = sql.insertInto(DEFINITIONS, DEFINITIONS.SOURCE, DEFINITIONS.HASH)
                .values(definition.source(), Sha256.hex(definition.source()))
                .returningResult(DEFINITIONS.DEFINITION_ID)
                .fetchSingle()
                .value1();
        definition.inputs().values().forEach(input -> {
            storeExpressions(id, input);
            InputComments.write(transaction, before, definition, input);
        });
        definition
                .pipelines()
                .values()
                .forEach(pipeline -> store(id, pipeline, requireNonNull(layouts.get(pipeline.name()))));
        definition.pipelines().values().forEach(validateChecks);
        DiffFunctions.update(transaction);
        new Grants(transaction).renew();
        changes.addAll(DefinitionChanges.between(before, definition));
        definition.pipelines().values().stream()
                .filter(pipeline -> differsOnlyBeyondSettings(before, pipeline))
                .forEach(pipeline -> changes.add(
                        DefinitionChanges.changedBeyondSettings(before.pipeline(pipeline.name()), pipeline)));
        return new Applied(changes, DefinitionChanges.retirements(before, definition));
    }

    private void refuseNewIdentity(Definition before, Input now) {
        if (before.inputs().containsKey(now.name())
                && now.capture() != null
                && new Loads(transaction).hasCapture(now)) {
            new InputChange(before, definition, now.name())
                    .recomputedIdentity()
                    .forEach(column -> refusals.add(
                            now.name() + "." + column.name() + " cannot be computed in another way, because a capture"
                                    + " would then store its rows twice. First void the captures that 'tidemark loads "
                                    + now.name() + "' lists."));
        }
    }

    private boolean differsOnlyBeyondSettings(Definition before, Pipeline now) {
        Pipeline was = before.pipelines().get(now.name());
        return was != null
                && before.settingsOf(was).equals(definition.settingsOf(now))
                && !(was.plan().sharesTablesWith(now.plan())
                        && ReplayKey.of(before, was, 0).equals(ReplayKey.of(definition, now, 0)));
    }

    private static List<Plan> plans(Definition of) {
        return of.pipelines().values().stream().map(Pipeline::plan).toList();
    }

    private void storeExpressions(int definitionId, Input input) {
        for (Rules.Derived computed : input.computed()) {
            Expression expression = computed.expression();
            sql.executeInsert(new InputExpressionsRecord(
                    definitionId,
                    input.name(),
                    computed.column().position(),
                    expression.sql(),
                    expression.type().toString(),
                    expression.columns().toArray(String[]::new)));
        }
    }

    private void store(int definitionId, Pipeline pipeline, List<Layout> stored) {
        sql.insertInto(PIPELINES, PIPELINES.NAME)
                .values(pipeline.name())
                .onConflictDoNothing()
                .execute();
        int id = 1
                + sql.select(DSL.coalesce(DSL.max(PIPELINE_VERSIONS.VERSION_ID), 0))
                        .from(PIPELINE_VERSIONS)
                        .fetchSingle()
                        .value1();
        Plan plan = pipeline.plan();
        Layout layout = stored.stream()
                .filter(old -> old.plan().sharesTablesWith(plan))
                .findFirst()
                .orElse(new Layout(pipeline.name(), id, plan));
        sql.executeInsert(new PipelineVersionsRecord(
                id,
                definitionId,
                pipeline.name(),
                layout.id(),
                ReplayKey.of(definition, pipeline, layout.id()),
                pipeline.sources().stream().map(Input::name).toArray(String[]::new),
                JSONB.valueOf(PlanJson.write(plan)),
                pipeline.upstream() == null ? null : pipeline.upstream().name()));
        int position = 0;
        for (Expression expression : pipeline.expressions()) {
            String[] columns = expression.columns().toArray(String[]::new);
            sql.executeInsert(new ExpressionsRecord(
                    id, position++, expression.sql(), expression.type().toString(), columns));
        }
        ResultViews views = new ResultViews(
                pipeline.name(),
                Stream.concat(stored.stream(), Stream.of(layout)).distinct().toList());
        if (layout.id() == id) {
            views.addNewestLayout(transaction);
        }
        if (!altered.contains(pipeline.name())) {
            views.comment(transaction, definition, pipeline);
        }
    }
}
