package dev.tidemark.cli;

import dev.tidemark.run.RunReport;
import dev.tidemark.run.Runner;
import dev.tidemark.run.Tuning;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.catalog.Runs;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Replay a run's definition and cut from the start, as a new run, and compare fingerprints.",
        footer = "  tidemark rerun 12")
final class RerunCommand extends Action {
    @Parameters(paramLabel = "RUN", description = "The run to repeat.")
    private int id;

    @Mixin
    private ThreadsOption threads = new ThreadsOption();

    @Override
    public Integer call() {
        Tuning tuning = threads.tuning();
        try (Database database = open()) {
            Run original = database.call(transaction -> new Runs(transaction).get(id));
            RunReport report = new Runner(database, tuning, progress()).rerun(original);
            Run again = report.run();
            boolean same = Objects.equals(original.fingerprint(), again.fingerprint());
            Map<String, @Nullable Object> json = RunJson.of(report);
            json.putAll(Json.object("original_fingerprint", original.fingerprint(), "reproduced", same));
            print(
                    () -> json,
                    () -> List.of(
                            same
                                    ? "Run " + again.id() + " reproduces run " + original.id() + " of "
                                            + again.pipeline() + ": both have the fingerprint " + again.fingerprint()
                                            + "."
                                    : "Run " + again.id() + " does NOT reproduce run " + original.id() + " of "
                                            + again.pipeline() + ": its fingerprint is " + again.fingerprint()
                                            + ", not " + original.fingerprint() + "."));
            return same ? Exit.SUCCESS : Exit.DIFFERENCE;
        }
    }
}
