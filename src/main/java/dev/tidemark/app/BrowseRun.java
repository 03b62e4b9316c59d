package dev.tidemark.app;

import dev.tidemark.audit.ArrivalSample;
import dev.tidemark.audit.WindowSeries;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.RunHistory;
import dev.tidemark.store.catalog.RunReports;
import org.jspecify.annotations.Nullable;

/** Reads what the page of a run shows. Every part is bounded, however large the run. */
public final class BrowseRun {
    private final Application app;

    public BrowseRun(Application app) {
        this.app = app;
    }

    /**
     * @param earlierRunId the newest earlier run that still has its results
     * @param windows none without windows, or without results
     * @param arrivals none without rows, or without results
     */
    public record Details(
            RunReport report,
            @Nullable Integer earlierRunId,
            @Nullable WindowSeries windows,
            @Nullable ArrivalSample arrivals) {}

    public Details read(RunReference reference, WindowSeries.Request windows, ArrivalSample.Request arrivals) {
        return app.database.read(transaction -> {
            Run run = reference.resolve(transaction);
            RunReport report = RunReports.read(transaction, run);
            if (!run.status().isComplete() || run.isPruned()) {
                return new Details(report, null, null, null);
            }
            RunView view = new RunView(run, report.version());
            return new Details(
                    report,
                    RunHistory.before(transaction, run).orElse(null),
                    view.pipeline()
                            .windowing()
                            .map(windowing -> WindowSeries.of(transaction, view, windowing, windows))
                            .orElse(null),
                    report.rows() == 0 ? null : ArrivalSample.of(transaction, view, report.arrivalsShown(), arrivals));
        });
    }
}
