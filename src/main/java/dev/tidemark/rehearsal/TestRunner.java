package dev.tidemark.rehearsal;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.PipelineTest;
import dev.tidemark.ingest.LoadOptions;
import dev.tidemark.ingest.Loader;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.TestedView;
import dev.tidemark.plan.Upstream;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.input.Cuts;
import dev.tidemark.store.rehearsal.TestTables;
import dev.tidemark.store.schema.Applier;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Runs a definition's tests in a throwaway database, one after another. Each begins with empty inputs and no runs. */
public final class TestRunner {
    private final Database database;
    private final Definition definition;
    private final Map<String, PipelineVersion> versions = new HashMap<>();
    private final Runner runner;

    public TestRunner(Database throwaway, Definition definition, RunResources resources) {
        database = throwaway;
        this.definition = definition;
        runner = new Runner(database, Engine.LOCAL, resources, Progress.SILENT, Map.of());
        Applier.rehearse(database, definition, Applier.OtherProject.ADOPT);
        database.run(transaction -> {
            new TestTables(transaction).unguard();
            new Definitions(transaction)
                    .currentVersions(List.of())
                    .forEach(version -> versions.put(version.name(), version));
        });
    }

    public TestResult run(PipelineTest test) {
        long start = System.nanoTime();
        List<TestResult.Difference> differences = new ArrayList<>();
        String error = null;
        database.run(transaction -> new TestTables(transaction).empty());
        try {
            test.given().forEach(this::store);
            replay(test);
            test.expected().forEach(expected -> compare(expected).ifPresent(differences::add));
        } catch (TidemarkException failure) {
            if (failure.kind() == TidemarkException.Kind.SYSTEM && !Failures.isStatementsFault(failure)) {
                throw failure;
            }
            error = failure.getMessage();
        }
        return new TestResult(test, Duration.ofNanos(System.nanoTime() - start), differences, error);
    }

    private void store(PipelineTest.Given given) {
        if (given.rows() instanceof PipelineTest.InFile rows) {
            LoadOptions options =
                    new LoadOptions(FileSettings.NONE, /* quarantine= */ false, /* again= */ true, null, null);
            new Loader(database, InputStream.nullInputStream())
                    .load(given.input(), List.of(rows.file().toString()), options);
        } else if (given.rows() instanceof PipelineTest.Inline rows) {
            withContext(
                    "A row given for " + given.input(),
                    () -> database.call(transaction -> {
                        new TestTables(transaction).insert(definition.input(given.input()), rows);
                        return true;
                    }));
        }
    }

    /** A check blocks nothing here, since a test's few rows would often trip one. A test can expect its result instead. */
    private void replay(PipelineTest test) {
        Cut cut = database.call(Cuts::take);
        Map<String, Run> runs = new HashMap<>();
        for (String name : definition.withUpstreams(
                test.expected().stream().map(PipelineTest.Expected::pipeline).toList())) {
            PipelineVersion version = requireNonNull(versions.get(name));
            Upstream upstream = version.pipeline().upstream();
            Run run = runner.rehearse(
                            version,
                            cut,
                            test.finish() || version.pipeline().finish(),
                            upstream == null ? null : runs.get(upstream.name()))
                    .run();
            database.run(transaction -> new Runs(transaction).makeCurrent(run, "tested"));
            runs.put(name, run);
        }
    }

    private Optional<TestResult.Difference> compare(PipelineTest.Expected expected) {
        Map<String, ResultColumn> known = new LinkedHashMap<>();
        requireNonNull(TestedView.allOf(definition.pipeline(expected.pipeline()))
                        .get(expected.view()))
                .forEach(column -> known.put(column.name(), column));
        PipelineTest.Inline rows = expected.rows() instanceof PipelineTest.InFile in
                ? ExpectedFile.read(in.file(), known.keySet())
                : (PipelineTest.Inline) expected.rows();
        List<ResultColumn> columns = rows.columns().isEmpty()
                ? List.copyOf(known.values())
                : rows.columns().stream()
                        .map(name -> requireNonNull(known.get(name)))
                        .toList();
        TestTables.Mismatch mismatch = withContext(
                "A row expected of " + expected,
                () -> database.call(
                        transaction -> new TestTables(transaction).compare(expected, columns, rows.rows())));
        return mismatch.isEmpty()
                ? Optional.empty()
                : Optional.of(new TestResult.Difference(expected.toString(), mismatch.missing(), mismatch.surplus()));
    }

    private static <T> T withContext(String row, Supplier<T> work) {
        try {
            return work.get();
        } catch (TidemarkException failure) {
            throw Failures.isStatementsFault(failure)
                    ? TidemarkException.input(row + " is wrong: " + Failures.message(failure), failure)
                    : failure;
        }
    }
}
