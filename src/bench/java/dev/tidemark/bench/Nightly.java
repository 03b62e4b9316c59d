package dev.tidemark.bench;

import java.util.Map;

/** What a run costs that continues the one before it, and what many of them do to the views. */
final class Nightly {
    private final Dataset data;
    private final Settings settings;
    private final String pipeline;

    Nightly(Dataset data, Settings settings, String pipeline) {
        this.data = data;
        this.settings = settings;
        this.pipeline = pipeline;
    }

    Report measure() {
        long empty = data.resultBytes();
        Samples full = Samples.of(settings.repeats(), () -> data.fromScratch(pipeline));
        long afterFull = data.resultBytes();
        double fullBytes = (double) (afterFull - empty) / settings.repeats();
        Samples startUp = Workloads.startUp(data, settings);
        int measured = Math.min(settings.repeats(), settings.nights());
        Samples first = Samples.of(measured, () -> night(true));
        double nightBytes = (double) (data.resultBytes() - afterFull) / measured;

        Report report = new Report("Nightly runs of " + pipeline, "measure", "continued", "from scratch", "ratio");
        double beyondStartUp = (first.median() - startUp.median()) / (full.median() - startUp.median());
        report.row(
                "seconds for 1% more events; the ratio is beyond a start-up of " + startUp, first, full, beyondStartUp);
        report.row("MB of results added", nightBytes / 1e6, fullBytes / 1e6, nightBytes / fullBytes);

        for (int night = measured + 1; night <= settings.nights(); night++) {
            Report.progress("night %d of %d: %.2f s", night, settings.nights(), night(false));
        }
        Map<String, Samples> continued = timeViews();
        data.fromScratch(pipeline);
        timeViews()
                .forEach((query, fresh) -> report.row(
                        "seconds for " + query + ", after " + settings.nights() + " nights",
                        continued.get(query),
                        fresh,
                        continued.get(query).median() / fresh.median()));
        return report;
    }

    private double night(boolean settled) {
        data.addNight();
        if (settled) {
            data.settle();
        }
        return data.run(pipeline);
    }

    private Map<String, Samples> timeViews() {
        data.settle();
        Map<String, String> queries = Workloads.analystQueries(data, pipeline);
        queries.values().forEach(data::sql);
        return Workloads.time(data, settings, queries);
    }
}
