package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import dev.tidemark.app.RunReference;
import dev.tidemark.definition.Micros;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.RunResources;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How to run. An instance never changes: each method returns a copy with one more option. */
public final class RunOptions {
    private boolean finish;
    private boolean fromScratch;
    private boolean promote;
    private boolean noCapture;
    private @Nullable Instant until;
    private @Nullable Integer cutOf;
    private @Nullable Integer threads;
    private @Nullable Long rowsPerSecond;

    private RunOptions() {}

    /** A run on all that is stored, which continues earlier runs and becomes current. */
    public static RunOptions defaults() {
        return new RunOptions();
    }

    /** Declares the input complete, so that all that is pending is published. */
    public RunOptions finish() {
        return copy(options -> options.finish = true);
    }

    /** Continues no earlier run. The results are the same. */
    public RunOptions fromScratch() {
        return copy(options -> options.fromScratch = true);
    }

    /** Replays the rows that are stored, without capturing new ones first. */
    public RunOptions noCapture() {
        return copy(options -> options.noCapture = true);
    }

    /** Takes only the rows that had arrived by a time. Such a run becomes current only with {@link #promote}. */
    public RunOptions until(Instant arrival) {
        requireNonNull(arrival, "arrival");
        return copy(options -> options.until = arrival);
    }

    /** Replays today's definition on the rows that another run saw. Such a run becomes current only with {@link #promote}. */
    public RunOptions cutOf(int runId) {
        return copy(options -> options.cutOf = runId);
    }

    public RunOptions promote() {
        return copy(options -> options.promote = true);
    }

    /** Uses so many threads, instead of one for each core. It changes no result. */
    public RunOptions threads(int count) {
        return copy(options -> options.threads = count);
    }

    /** Replays no faster than this, to spare a busy database. */
    public RunOptions maxRowsPerSecond(long rows) {
        return copy(options -> options.rowsPerSecond = rows);
    }

    private RunOptions copy(Consumer<RunOptions> change) {
        RunOptions copy = new RunOptions();
        copy.finish = finish;
        copy.fromScratch = fromScratch;
        copy.promote = promote;
        copy.noCapture = noCapture;
        copy.until = until;
        copy.cutOf = cutOf;
        copy.threads = threads;
        copy.rowsPerSecond = rowsPerSecond;
        change.accept(copy);
        return copy;
    }

    RunResources resources() {
        RunResources resources = threads == null ? RunResources.standard() : RunResources.withThreads(threads);
        return rowsPerSecond == null ? resources : resources.limitedTo(rowsPerSecond);
    }

    RunRequest request(Application app, List<String> pipelines) {
        RunRequest request = RunRequest.of(pipelines)
                .withFinish(finish)
                .withFromScratch(fromScratch)
                .withCapture(!noCapture);
        if (until == null && cutOf == null) {
            return request;
        }
        if (until != null
                && (until.isBefore(Micros.toInstant(Micros.EARLIEST))
                        || until.isAfter(Micros.toInstant(Micros.LATEST)))) {
            throw TidemarkException.input("'until' must lie in the years 1 to 9999.");
        }
        return request.on(new RunRequest.Past(
                cutOf == null
                        ? null
                        : new FindRuns(app).one(RunReference.of(cutOf)).cut(),
                until == null ? Micros.FOREVER : Micros.of(until),
                promote));
    }
}
