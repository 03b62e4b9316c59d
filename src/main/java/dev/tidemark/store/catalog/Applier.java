package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.DEFINITIONS;
import static dev.tidemark.store.generated.Tables.PIPELINES;
import static dev.tidemark.store.generated.Tables.PIPELINE_VERSIONS;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Definition;
import dev.tidemark.definition.DefinitionChanges;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.BriefLocks;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.DiffFunctions;
import dev.tidemark.store.check.Checks;
import dev.tidemark.store.generated.tables.records.ExpressionsRecord;
import dev.tidemark.store.generated.tables.records.PipelineVersionsRecord;
import dev.tidemark.store.input.InputTables;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.ResultViews;
import dev.tidemark.store.result.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** Stores a definition, and makes the tables and views that it needs: all of it, or nothing. */
public final class Applier {
    private static final String BLOCKED = "An open transaction is using a table or view that the definition changes."
            + " Nothing was changed: apply it again when that transaction has ended.";

    private final Transaction transaction;
    private final DSLContext sql;
    private final Definitions definitions;
    private final Definition definition;
    private final List<String> changes = new ArrayList<>();
    private final List<String> refusals = new ArrayList<>();

    private Applier(Transaction transaction, Definition definition) {
        this.transaction = transaction;
        this.definition = definition;
        sql = transaction.sql();
        definitions = new Definitions(transaction);
    }

    /** Applies a definition, and says what changed. */
    public static List<String> apply(Database database, Definition definition) {
        return attempt(database, definition, false);
    }

    /** Says what {@link #apply} would change, or refuses as it would, by doing the same and rolling it back. */
    public static List<String> rehearse(Database database, Definition definition) {
        return attempt(database, definition, true);
    }

    private static List<String> attempt(Database database, Definition definition, boolean undo) {
        try {
            return BriefLocks.call(database, BLOCKED, transaction -> {
                transaction.execute("savepoint untouched");
                List<String> changes = new Applier(transaction, definition).apply();
                if (undo) {
                    transaction.execute("rollback to untouched");
                }
                return changes;
            });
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

    private List<String> apply() {
        transaction.execute(
                "select pg_advisory_xact_lock(hashtextextended('tidemark apply', 0));" + BriefLocks.SETTING);
        Definition before = definitions.currentId().isPresent()
                ? definitions.current()
                : new Definition("", Map.of(), Map.of(), Map.of());
        if (before.source().equals(definition.source())) {
            return List.of();
        }
        definition
                .inputs()
                .values()
                .forEach(input -> InputTables.apply(transaction, input, changes::add, refusals::add));
        Map<String, List<Layout>> layouts = new HashMap<>();
        for (Pipeline pipeline : definition.pipelines().values()) {
            List<Layout> stored = definitions.layouts(pipeline.name());
            layouts.put(pipeline.name(), stored);
            refusals.addAll(new ResultViews(pipeline.name(), stored).conflicts(Shape.of(pipeline)));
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
        definition
                .pipelines()
                .values()
                .forEach(pipeline -> store(id, pipeline, requireNonNull(layouts.get(pipeline.name()))));
        definition.pipelines().values().forEach(pipeline -> Checks.validate(transaction, pipeline));
        DiffFunctions.update(transaction);
        changes.addAll(DefinitionChanges.between(before, definition));
        return changes;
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
        Shape shape = Shape.of(pipeline);
        Layout layout = stored.stream()
                .filter(old -> old.shape().equals(shape))
                .findFirst()
                .orElse(new Layout(pipeline.name(), id, shape));
        sql.executeInsert(new PipelineVersionsRecord(
                id,
                definitionId,
                pipeline.name(),
                layout.id(),
                ReplayKey.of(definition, pipeline, layout),
                pipeline.inputs().stream().map(Input::name).toArray(String[]::new)));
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
        views.comment(transaction, pipeline);
    }
}
