package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.app.Application;
import dev.tidemark.app.ApplyDefinition;
import dev.tidemark.app.CompareRuns;
import dev.tidemark.app.LoadFiles;
import dev.tidemark.app.Location;
import dev.tidemark.app.ReadStatus;
import dev.tidemark.app.Rerun;
import dev.tidemark.app.RunPipelines;
import dev.tidemark.app.RunReference;
import dev.tidemark.app.Verify;
import dev.tidemark.ingest.LoadOptions;
import dev.tidemark.ingest.Loaded;
import dev.tidemark.run.Engine;
import dev.tidemark.run.Progress;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tidemark for Java programs: apply a definition, load files, run pipelines and audit the runs. Results are read in SQL.
 * Every method throws {@link TidemarkException} when it fails, and may be called from any thread. No argument may be null.
 */
public final class Tidemark implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Tidemark.class);

    private final Application app;
    private volatile boolean closed;

    private Tidemark(Location location) {
        app = location.openOrCreate();
        app.encodingWarning().ifPresent(LOG::warn);
    }

    /** Connects to {@code postgresql://user:password@host/db} or {@code jdbc:postgresql:...}. */
    public static Tidemark connect(String url) {
        return new Tidemark(new Location(requireNonNull(url, "url"), Path.of(""), System.getenv()));
    }

    /** Opens the embedded database in a folder, and creates it if it is not there. */
    public static Tidemark embedded(Path home) {
        return new Tidemark(new Location(null, home, System.getenv()));
    }

    /** Checks and stores a definition, and returns a line for each change. Warnings are logged. */
    public List<String> apply(Path definition) {
        return new ApplyDefinition(this::app, LOG::warn).apply(definition);
    }

    /** Appends a file to a stream or dimension, and returns the count of rows stored: 0 if it has them already. Warnings are logged. */
    public long load(String input, Path file) {
        Loaded loaded = new LoadFiles(app())
                .load(
                        input,
                        List.of(file.toAbsolutePath().toString()),
                        LoadOptions.STANDARD,
                        InputStream.nullInputStream())
                .get(0);
        loaded.warnings().forEach(LOG::warn);
        return loaded.rows();
    }

    /**
     * Runs the named pipelines and their upstreams, or all, on one cut. If any fails, those that do not read it still
     * run, and the first failure is thrown. A pipeline whose upstream is blocked does not run, and has no result.
     */
    public List<RunResult> run(String... pipelines) {
        return run(RunOptions.defaults(), pipelines);
    }

    /** The same, with the options of {@code tidemark run}. */
    public List<RunResult> run(RunOptions options, String... pipelines) {
        return new RunPipelines(app(), Engine.LOCAL, options.resources(), Progress.SILENT)
                .run(options.request(app(), List.of(pipelines))).stream()
                        .map(RunResult::new)
                        .toList();
    }

    /** Replays a run's definition and cut from the start, as a new run that does not become current. */
    public RunResult rerun(int runId) {
        return new RunResult(new Rerun(app()).rerun(RunReference.of(runId)).rerun());
    }

    /** Says how two runs of one pipeline differ, and why. */
    public DiffResult diff(int oldRunId, int newRunId) {
        return diff(oldRunId, newRunId, DiffOptions.defaults());
    }

    /** The same, with the options of {@code tidemark diff}. */
    public DiffResult diff(int oldRunId, int newRunId, DiffOptions options) {
        return new DiffResult(new CompareRuns(app())
                .compare(RunReference.of(oldRunId), RunReference.of(newRunId), options.request()));
    }

    /** Checks that a run's stored inputs and results are still what they were. */
    public VerifyResult verify(int runId) {
        return new VerifyResult(new Verify(app()).verify(RunReference.of(runId)));
    }

    /** Says where the named pipelines stand, or all. */
    public List<StatusResult> status(String... pipelines) {
        return new ReadStatus(app())
                .of(List.of(pipelines)).stream().map(StatusResult::new).toList();
    }

    /** Closes the connections. An embedded server stops, unless something else is using it. */
    @Override
    public void close() {
        closed = true;
        app.close();
    }

    private Application app() {
        if (closed) {
            throw TidemarkException.input("This Tidemark has been closed. Open another with connect or embedded.");
        }
        return app;
    }
}
