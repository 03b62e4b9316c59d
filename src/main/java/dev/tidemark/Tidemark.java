package dev.tidemark;

import dev.tidemark.ingest.Loaded;
import dev.tidemark.ingest.Loader;
import dev.tidemark.model.RunReport;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.store.schema.Location;
import dev.tidemark.store.schema.Migrations;
import dev.tidemark.yaml.DefinitionReader;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Tidemark for Java programs: apply a definition, load files, run and rerun. Results are read in SQL. Every method
 * throws {@link TidemarkException} when it fails, and may be called from any thread.
 */
public final class Tidemark implements AutoCloseable {
    private final Database database;

    private Tidemark(Database database) {
        this.database = database;
        database.encodingWarning().ifPresent(LoggerFactory.getLogger(Tidemark.class)::warn);
    }

    /** Connects to {@code postgresql://user:password@host/db} or {@code jdbc:postgresql:...}. */
    public static Tidemark connect(String url) {
        return new Tidemark(Migrations.openUpToDate(DatabaseUrl.parse(url, System.getenv()), Database.Host.EXTERNAL));
    }

    /** Opens the embedded database in a folder, and creates it if it is not there. */
    public static Tidemark embedded(Path home) {
        return new Tidemark(new Location(null, home, Map.of()).openOrCreate());
    }

    /** Checks and stores a definition, and returns a line for each change. */
    public List<String> apply(Path definition) {
        String source = DefinitionReader.source(definition);
        return Applier.apply(
                database, DefinitionReader.read(definition.toString(), source, new ExpressionCompiler(() -> database)));
    }

    /** Appends a file to a stream or dimension, and returns the count of rows stored: 0 if it has them already. Warnings are logged. */
    public long load(String input, Path file) {
        Loaded loaded = new Loader(database, InputStream.nullInputStream())
                .load(input, List.of(file.toAbsolutePath().toString()))
                .get(0);
        loaded.warnings().forEach(LoggerFactory.getLogger(Tidemark.class)::warn);
        return loaded.rows();
    }

    /** Runs the named pipelines, or all, on one cut. If any fails the others still run, and the first failure is thrown. */
    public List<RunResult> run(String... pipelines) {
        List<RunResult> results = new ArrayList<>();
        List<TidemarkException> failures = new ArrayList<>();
        runner().run(new RunRequest(List.of(pipelines), false, false), new Runner.Listener() {
            @Override
            public void completed(RunReport report) {
                results.add(new RunResult(report));
            }

            @Override
            public void failed(String pipeline, TidemarkException failure) {
                failures.add(failure);
            }
        });
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
        return List.copyOf(results);
    }

    /** Replays a run's definition and cut from the start, as a new run that does not become current. */
    public RunResult rerun(int runId) {
        return new RunResult(runner().rerun(database.call(transaction -> new Runs(transaction).get(runId))));
    }

    private Runner runner() {
        return new Runner(database, RunResources.standard(), Progress.SILENT);
    }

    /** Closes the connections. An embedded server stops, unless something else is using it. */
    @Override
    public void close() {
        database.close();
    }
}
