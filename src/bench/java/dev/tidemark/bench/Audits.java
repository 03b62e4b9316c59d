package dev.tidemark.bench;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** Comparing two runs that differ by 1%, and looking at them in the pages. */
final class Audits {
    private Audits() {}

    static Report measure(Dataset data, Settings settings) {
        data.fromScratch("by_city");
        data.addNight();
        data.run("by_city");
        data.fromScratch("by_city");
        Map<String, DoubleSupplier> work = new LinkedHashMap<>();
        work.put("a full run", () -> data.fromScratch("by_city"));
        work.put("diff with a run that continued it", () -> diff(data, "2"));
        work.put("diff with a run from scratch", () -> diff(data, "3"));
        work.put("verify", () -> data.tidemark("verify", "3").succeeded().seconds());
        Map<String, Samples> samples = new LinkedHashMap<>(Samples.inTurn(settings.repeats(), work));
        try (Service service = new Service(data, settings.javaOptions())) {

            for (String page : List.of("/", "/runs/3", windowPage(3))) {
                samples.put(
                        "the page " + page.replaceFirst("\\?.*", ""),
                        Samples.of(settings.repeats(), () -> service.timeOf(page)));
            }
        }
        Report report = new Report("Audits", "work", "seconds", "times a full run's");
        samples.forEach((name, own) ->
                report.row(name, own, own.median() / samples.get("a full run").median()));
        return report;
    }

    static String windowPage(int run) {
        return "/runs/" + run + "/window?start=2026-01-01T12:00:00Z&end=2026-01-01T12:01:00Z&group.city=city-001";
    }

    private static double diff(Dataset data, String run) {
        Timed diff = data.tidemark("diff", "1", run);
        if (diff.status() != 1) {
            throw new IllegalStateException("diff found no difference: " + diff.output() + diff.errors());
        }
        return diff.seconds();
    }
}
