package dev.tidemark.store.rehearsal;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.check.CheckQueries;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.schema.Regeneration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Copies as much of a live database into a throwaway one as a preview needs. It only reads the live one, all from one
 * snapshot, and takes no lock that a run waits for.
 */
public final class LiveCopy {
    /** No replay from the start reads these. */
    private static final Set<String> LEFT_OUT = Set.of(
            "flyway_schema_history",
            "state_blocks",
            "feed_blocks",
            "pseudonyms",
            "suppressed_subjects",
            "idempotency_keys",
            "firings",
            "diff_plans");

    /** These may be large, and are copied only if a check names them. */
    private static final Set<String> ON_REQUEST = Set.of("quarantine", "restatements");

    private static final String TABLES =
            "select relname::text from pg_class where relkind = 'r' and relnamespace = %s::regnamespace";

    private static final String CONTINUE_IDS = """
      select format('select setval(%L, max(%I)) from %s', pg_get_serial_sequence(attrelid::regclass::text, attname), attname, attrelid::regclass)
      from pg_attribute join pg_class on pg_class.oid = attrelid
      where attidentity <> '' and relnamespace = 'tidemark_store'::regnamespace""";

    private final Transaction live;
    private final Database throwaway;
    private final Definition proposed;
    private final UserObjects userObjects;
    private final List<String> warnings = new ArrayList<>();

    public LiveCopy(Transaction live, Database throwaway, Definition proposed) {
        this.live = live;
        this.throwaway = throwaway;
        this.proposed = proposed;
        live.execute("set local row_security = off");
        userObjects = UserObjects.of(live, proposed.pipelines().values());
    }

    /** Copies the catalog and the user's own objects, and makes every table and view of inputs and results, without rows. */
    public void structure() {
        throwaway.run(copy -> {
            TableCopy tables = new TableCopy(live, copy);
            for (String table : tablesIn(copy, "tidemark_store")) {
                if (!LEFT_OUT.contains(table) && (!ON_REQUEST.contains(table) || userObjects.mentions(table))) {
                    tables.rows("tidemark_store." + table);
                }
            }
            Throwaway.executeEach(copy, CONTINUE_IDS);
            copy.execute("update tidemark_store.segments set has_state = false where has_state; analyze");
            tablesIn(live, "tidemark_in").forEach(input -> tables.create("tidemark_in." + Sql.name(input)));
            Definitions definitions = new Definitions(copy);
            new Runs(copy)
                    .pipelines(List.of())
                    .forEach(pipeline ->
                            definitions.layouts(pipeline).forEach(layout -> copy.execute(layout.createTables())));
            userObjects.copyTo(copy);
            Regeneration.run(copy);
        });
    }

    private static List<String> tablesIn(Transaction transaction, String schema) {
        return Throwaway.texts(transaction, TABLES.formatted(Sql.literal(schema)));
    }

    /**
     * Copies the rows that these pipelines will read, and the results of their current runs. The proposed definition must
     * have been applied to the copy by now.
     */
    public void rowsFor(List<Pipeline> pipelines) {
        Runs runs = new Runs(live);
        List<String> known = runs.pipelines(List.of());
        Set<Run> shown = new LinkedHashSet<>();
        pipelines.stream()
                .flatMap(pipeline -> runs.current(pipeline.name()).stream())
                .forEach(run -> shown.addAll(runs.chainOf(run)));
        for (String checked : known.stream()
                .filter(name -> userObjects.mentions("tm_" + name))
                .toList()) {
            Stream<Run> wanted = userObjects.readsOldRuns()
                    ? runs.complete().stream().filter(run -> run.pipeline().equals(checked) && !run.isPruned())
                    : runs.current(checked).stream();
            wanted.forEach(run -> shown.addAll(runs.chainOf(run)));
        }
        Definitions definitions = new Definitions(live);
        Map<Integer, List<Run>> byLayout = shown.stream()
                .collect(groupingBy(run -> definitions.version(run.versionId()).layoutId()));
        Set<String> read = Stream.concat(
                        pipelines.stream(),
                        shown.stream()
                                .map(run -> definitions.version(run.versionId()).pipeline()))
                .flatMap(pipeline -> pipeline.sources().stream())
                .map(Input::name)
                .collect(toSet());
        throwaway.run(copy -> {
            userObjects.createRest(copy);
            proposed.pipelines().values().forEach(pipeline -> validateChecks(copy, pipeline));
            pipelines.stream()
                    .flatMap(pipeline -> proposed.chainOf(pipeline).stream())
                    .distinct()
                    .forEach(pipeline -> requireFunctions(copy, pipeline));
            TableCopy tables = new TableCopy(live, copy);
            tablesIn(live, "tidemark_in").stream()
                    .filter(input -> read.contains(input) || userObjects.mentions(input))
                    .forEach(input -> copyInput(tables, input));
            byLayout.forEach(
                    (layoutId, ofLayout) -> copyResults(tables, Layout.of(definitions.version(layoutId)), ofLayout));
        });
    }

    /** Where the copy may give other results than the live database would. */
    public List<String> warnings() {
        return Stream.concat(
                        warnings.stream(),
                        userObjects.collatedOtherwise().stream()
                                .map(
                                        table -> "The plan orders the text of " + table
                                                + " by code point, and your database by its own collation."
                                                + " A function or a check that depends on that order can give another result there."))
                .toList();
    }

    /** Refuses a check as {@code apply} would, unless it fails only because the copy lacks something. */
    private void validateChecks(Transaction copy, Pipeline pipeline) {
        refusal(copy, pipeline).ifPresent(refusal -> {
            if (refusal(live, pipeline).isPresent()) {
                throw refusal;
            }
            warnings.add("A check of " + pipeline.name()
                    + " uses something that a plan cannot copy, and so fails here: " + Failures.message(refusal));
        });
    }

    private static Optional<TidemarkException> refusal(Transaction transaction, Pipeline pipeline) {
        transaction.execute("savepoint validation");
        try {
            CheckQueries.validate(transaction, pipeline);
            return Optional.empty();
        } catch (TidemarkException refusal) {
            return Optional.of(refusal);
        } finally {
            transaction.execute("rollback to validation; release validation");
        }
    }

    private void requireFunctions(Transaction copy, Pipeline pipeline) {
        UserObjects.missing(live, copy, pipeline).ifPresent(missing -> {
            throw TidemarkException.input(
                    "The pipeline " + pipeline.name() + " uses " + Words.printable(missing)
                            + ", which a plan cannot copy into its throwaway database."
                            + " It copies tables, views, functions in SQL or PL/pgSQL, and PostgreSQL's trusted extensions. Try the change on a restored backup instead.");
        });
    }

    /** The rows were checked and computed when they were first stored, perhaps under another definition. */
    private static void copyInput(TableCopy tables, String input) {
        String table = "tidemark_in." + Sql.name(input);
        Transaction copy = tables.to();
        copy.execute("alter table " + table + " disable trigger user, drop constraint if exists _validity");
        tables.rows(table);
        boolean isDimension = copy.execute(
                "select from tidemark_store.inputs where kind = 'dimension' and name = " + Sql.literal(input));
        copy.execute((isDimension
                        ? "create unique index on " + table + " (_seq)"
                        : "create index on " + table + " using brin (_seq) with (pages_per_range = 32)")
                + "; analyze " + table);
    }

    private static void copyResults(TableCopy tables, Layout layout, List<Run> runs) {
        String ids = runs.stream().map(run -> String.valueOf(run.id())).collect(joining(", "));
        layout.columnsByTable()
                .forEach((table, columns) -> tables.rows(
                        table,
                        columns,
                        "_segment in (select segment_id from tidemark_store.segments_by_run where run_id in (" + ids
                                + "))"));
        layout.columnsByTable().keySet().forEach(table -> tables.to().execute("analyze " + table));
    }

    /**
     * Records for a run in the copy the functions as the live server prints them. Another version of PostgreSQL may print
     * the same function otherwise, and a diff would take that for a change.
     */
    public static void recordFunctions(Transaction copy, Run run, UserFunctions live) {
        copy.execute("update tidemark_store.runs set functions = " + Sql.literal(live.toJson()) + " where run_id = "
                + run.id());
    }
}
