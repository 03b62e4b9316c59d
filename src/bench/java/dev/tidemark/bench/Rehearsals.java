package dev.tidemark.bench;

import static java.util.stream.Collectors.joining;

import dev.tidemark.bench.peer.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** What a preview and a set of tests cost. */
final class Rehearsals {
    private static final String RUN = "a run from the first row";
    private static final String TEST = """
        test_%1$d:
          given:
            activities: [{activity_id: a, valid_from: 2026-01-01T00:00Z, city: Oslo}]
            events: [{event_id: e, event_time: 2026-01-01T10:00Z, activity_id: a, amount: %1$d}]
          expect: {by_city.windows: [{city: Oslo}]}
      """;

    private Rehearsals() {}

    static Report measure(Dataset data, Settings settings) {
        String all = Postgres.resource("tidemark.yaml");
        String job = all.substring(0, all.indexOf("  by_city_shuffled:"));
        data.apply(job);
        String changed = write(settings, "changed.yaml", job + "    where: amount > 1\n");
        String tested = write(
                settings,
                "tested.yaml",
                IntStream.range(0, 20).mapToObj(TEST::formatted).collect(joining("", job + "tests:\n", "")));

        Map<String, DoubleSupplier> work = new LinkedHashMap<>();
        work.put(RUN, () -> data.fromScratch("by_city"));
        work.put("a plan that filters out the smallest amounts", () -> differing(data.tidemark("plan", changed)));
        work.put(
                "twenty small tests",
                () -> data.tidemark("test", tested).succeeded().seconds());
        Map<String, Samples> samples = Samples.inTurn(settings.repeats(), work);

        double run = samples.get(RUN).median();
        Report report = new Report("Tests and plans", "work", "seconds", "times the first row");
        samples.forEach((name, own) -> report.row(name, own, own.median() / run));
        data.tidemark("apply", changed).succeeded();
        double real = data.tidemark("run").succeeded().seconds()
                + differing(data.tidemark("diff", "previous", "current", "--pipeline", "by_city"));
        return report.row("the real run of that change, and its diff", real, real / run);
    }

    private static double differing(Timed command) {
        if (command.status() != 1 || !command.output().contains("differ in")) {
            throw new IllegalStateException("No difference was found:\n" + command.output() + command.errors());
        }
        return command.seconds();
    }

    private static String write(Settings settings, String name, String yaml) {
        try {
            return Files.writeString(settings.folder().resolve(name), yaml).toString();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
