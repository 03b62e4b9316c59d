package dev.tidemark.evidence;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Words;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Upstream;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.evidence.InputRestore;
import dev.tidemark.store.evidence.PackedFunctions;
import dev.tidemark.store.evidence.PackedInput;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.yaml.DefinitionExcerpt;
import dev.tidemark.yaml.DefinitionReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Replays a pack in an empty database, writes its tables again, and says where they differ from the pack's. */
final class PackReplay {
    private final PackFile pack;
    private final PackIndex index;
    private final Database database;
    private final Set<String> expected = new HashSet<>(
            Set.of(PackIndex.PATH, PackLayout.SUMMARY, PackLayout.LEDGER, PackLayout.MANIFEST, PackLayout.SEAL));
    private final List<String> differences = new ArrayList<>();

    PackReplay(PackFile pack, PackIndex index, Database database) {
        this.pack = pack;
        this.index = index;
        this.database = database;
    }

    List<String> differences() throws IOException {
        List<String> functions = new ArrayList<>();
        for (int number = 1; number <= index.functions().size(); number++) {
            functions.add(text(PackLayout.function(number)));
        }
        PackedFunctions.create(database, functions);
        Map<Integer, PipelineVersion> versions = applyDefinitions();
        restoreInputs(versions);
        compareTables(replay(versions));
        pack.paths().stream()
                .filter(path -> !expected.contains(path))
                .forEach(path -> differences.add(path + " is a file that these runs do not give."));
        return differences;
    }

    private String text(String path) throws IOException {
        expected.add(path);
        return pack.text(path);
    }

    /** Returns the version of each run, by the run's id in the pack. */
    private Map<Integer, PipelineVersion> applyDefinitions() throws IOException {
        Map<Integer, PipelineVersion> versions = new HashMap<>();
        for (int number : index.runs().stream()
                .map(PackIndex.PackedRun::definition)
                .distinct()
                .toList()) {
            List<PackIndex.PackedRun> runs = index.runs().stream()
                    .filter(run -> run.definition() == number)
                    .toList();
            Map<String, Integer> rules = new HashMap<>();
            runs.forEach(run -> rules.put(run.pipeline(), run.rules()));
            String path = PackLayout.definition(number);
            Definition definition = DefinitionReader.read(
                    path, DefinitionExcerpt.inert(path, text(path)), new ExpressionCompiler(() -> database));
            Applier.apply(
                    database,
                    definition.withPlans(pipeline ->
                            Plan.compile(pipeline, rules.getOrDefault(pipeline.name(), Plan.CURRENT_RULES))));
            runs.forEach(run -> versions.put(
                    run.id(),
                    database.call(transaction -> new Definitions(transaction)
                            .currentVersions(List.of(run.pipeline()))
                            .get(0))));
        }
        return versions;
    }

    private void restoreInputs(Map<Integer, PipelineVersion> versions) throws IOException {
        List<PackedInput> inputs = PackedInput.of(index.runs().stream()
                .map(run -> new PackedInput.Reading(
                        requireNonNull(versions.get(run.id())).pipeline(), run.cut()))
                .toList());
        try (Transaction transaction = database.begin();
                InputStream ledger = pack.open(PackLayout.LEDGER)) {
            InputRestore restore = new InputRestore(transaction);
            restore.ledger(inputs, ledger);
            for (PackedInput input : inputs) {
                try (InputStream rows = pack.open(PackLayout.input(input.input().name()))) {
                    restore.rows(input, rows);
                }
            }
            transaction.commit();
        }
    }

    private Map<Integer, RunView> replay(Map<Integer, PipelineVersion> versions) {
        Runner runner = new Runner(database, Engine.LOCAL, RunResources.standard(), Progress.SILENT, Map.of());
        Map<Integer, RunView> views = new HashMap<>();
        for (PackIndex.PackedRun run : index.runs()) {
            PipelineVersion version = requireNonNull(versions.get(run.id()));
            RunView upstream = views.get(run.upstreamId());
            Upstream wanted = version.pipeline().upstream();
            if (!Objects.equals(
                    wanted == null ? null : wanted.name(),
                    upstream == null ? null : upstream.run().pipeline())) {
                throw PackIndex.malformed(run + " did not read the upstream that its definition names");
            }
            RunReport report =
                    runner.replay(version, run.cut(), run.finish(), upstream == null ? null : upstream.run());
            compare(run, report);
            views.put(run.id(), new RunView(report.run(), version));
        }
        return views;
    }

    private void compare(PackIndex.PackedRun run, RunReport replayed) {
        List<String> altered = PackIndex.PackedRun.inputsOf(replayed).entrySet().stream()
                .filter(input -> !input.getValue().equals(run.inputs().get(input.getKey())))
                .map(input -> PackLayout.input(input.getKey()) + " does not have the rows that " + run + " read.")
                .toList();
        differences.addAll(altered);
        if (!run.fingerprint().equals(replayed.run().fingerprint())) {
            differences.add("The replay of " + run + " has the fingerprint "
                    + replayed.run().fingerprint() + ", and not " + Words.printable(run.fingerprint()) + "."
                    + (altered.isEmpty()
                            ? otherVersions(run.versions(), replayed.run().versions())
                            : ""));
        }
    }

    private static String otherVersions(Run.Software then, Run.Software now) {
        return then.equals(now) ? "" : " The run used " + describe(then) + ", and the replay " + describe(now) + ".";
    }

    private static String describe(Run.Software versions) {
        return Words.printable("Tidemark " + versions.tidemark() + " with PostgreSQL " + versions.postgres()
                + " and time-zone data " + versions.tzdata());
    }

    private void compareTables(Map<Integer, RunView> views) throws IOException {
        try (Transaction transaction = database.begin()) {
            Map<String, String> tables = PackLayout.tables(transaction, index, views);
            RunView.preferHashJoins(transaction);
            for (Map.Entry<String, String> table : tables.entrySet()) {
                expected.add(table.getKey());
                try (InputStream packed = pack.open(table.getKey())) {
                    TableComparison comparison = new TableComparison(table.getKey(), packed);
                    transaction.copyCsvOut(table.getValue(), comparison);
                    comparison.difference().ifPresent(differences::add);
                }
            }
        }
    }
}
