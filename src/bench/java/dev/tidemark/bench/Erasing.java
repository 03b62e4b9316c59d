package dev.tidemark.bench;

import dev.tidemark.bench.peer.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What it costs to erase activities, which stand for people, from a history of nightly runs that are all kept. */
final class Erasing {
    private static final int SUBJECTS = 1000;
    private static final int NIGHTS = 30;
    private static final String PIPELINE = "by_city";

    private Erasing() {}

    /** The job stores no activity, so its runs need only new hashes. Each repeat erases another thousand. */
    static Report ofTheJob(Dataset data, Settings settings) {
        return measure(data, settings, "Erasure", Postgres.resource("tidemark.yaml"), settings.repeats());
    }

    /** With an activity in each window, every run must be replayed. That is timed once. */
    static Report withSubjectsInWindows(Dataset data, Settings settings) {
        String yaml = Postgres.resource("tidemark.yaml")
                .replaceFirst("total: sum\\(amount\\)", "$0, newest: last(activity_id)");
        return measure(data, settings, "Erasure from windows", yaml, 1);
    }

    private static Report measure(Dataset data, Settings settings, String title, String yaml, int repeats) {
        String personal = "    personal: {subject: activity_id}\n";
        data.apply(yaml.replace("\n  events:\n", "\n  events:\n" + personal)
                .replace("\n  activities:\n", "\n  activities:\n" + personal));
        double nights = data.run(PIPELINE);
        for (int night = 2; night <= NIGHTS; night++) {
            data.addNight();
            nights += data.run(PIPELINE);
            Report.progress("night %d of %d", night, NIGHTS);
        }
        Samples full = Samples.of(settings.repeats(), () -> fullRun(data));
        Report report =
                new Report(title + ", with " + NIGHTS + " nightly runs kept", "work", "seconds", "times the first row");
        report.row("a full run of the last night's rows", full, 1.0);
        report.row("the nightly runs themselves, in all", nights, nights / full.median());

        Samples erasures = Samples.of(repeats, () -> erase(data, settings));
        report.row(
                "erasing " + SUBJECTS + " subjects, with "
                        + data.number("select avg(rows)::bigint from tidemark.erasures") + " rows",
                erasures,
                erasures.median() / full.median());
        if (data.number("select count(*) from tidemark.erasures where figures_changed or runs_rebuilt <> " + NIGHTS)
                > 0) {
            throw new IllegalStateException("An erasure changed a figure, or did not rebuild every run.");
        }
        Samples after = Samples.of(settings.repeats(), () -> fullRun(data));
        return report.row("a full run afterwards", after, after.median() / full.median());
    }

    /**
     * A rerun fails unless it reproduces the current run. It is then pruned, so that only the nightly runs are kept.
     */
    private static double fullRun(Dataset data) {
        data.settle();
        double seconds = data.tidemark("rerun", "current", "--pipeline", PIPELINE)
                .succeeded()
                .seconds();
        data.sql(
                "update tidemark_store.runs set finished_at = case when rerun_of is null then now() else now() - interval '2 days' end");
        data.tidemark("prune", PIPELINE, "--keep", "0", "--older-than", "1d").succeeded();
        return seconds;
    }

    private static double erase(Dataset data, Settings settings) {
        List<String> lines = new ArrayList<>(List.of("activity_id"));
        lines.addAll(data.sql(
                "select activity_id from tidemark_in.activities where activity_id like 'act-%' group by 1 order by md5(activity_id) limit "
                        + SUBJECTS));
        try {
            Path file = Files.write(settings.folder().resolve("subjects.csv"), lines);
            data.settle();
            return data.tidemark("erase", "--file", file.toString()).succeeded().seconds();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
