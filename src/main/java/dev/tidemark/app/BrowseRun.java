package dev.tidemark.app;

import dev.tidemark.audit.ArrivalSample;
import dev.tidemark.audit.WindowSeries;
import dev.tidemark.model.Close;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.Selections;
import dev.tidemark.store.catalog.Closes;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.RunHistory;
import dev.tidemark.store.catalog.RunReports;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what the page of a run shows. Every part is bounded, however large the run. */
public final class BrowseRun {
    private final Application app;

    public BrowseRun(Application app) {
        this.app = app;
    }

    /**
     * @param closes those that stand at its figures
     * @param erasureIds those that have changed rows which it had read
     * @param restatements one page of what its last promotion restated; none if that was nothing
     * @param earlierRunId the newest earlier run that still has its results
     * @param windows none without windows, or without results
     * @param arrivals none without rows, or without results
     */
    public record Details(
            RunReport report,
            List<Close> closes,
            List<Integer> erasureIds,
            @Nullable QueryResult restatements,
            @Nullable Integer earlierRunId,
            @Nullable WindowSeries windows,
            @Nullable ArrivalSample arrivals) {}

    public Details read(
            RunReference reference, Paging restated, WindowSeries.Request windows, ArrivalSample.Request arrivals) {
        return app.database.read(transaction -> {
            Run run = reference.resolve(transaction);
            RunReport report = RunReports.read(transaction, run);
            List<Close> closes = new Closes(transaction).of(run);
            List<Integer> erasureIds = new Erasures(transaction).idsTouching(run);
            QueryResult restatements =
                    report.restated() == null || report.restated().windows() == 0
                            ? null
                            : Selections.restatedBy(transaction, run).page(transaction, restated);
            if (!run.status().isComplete() || run.isPruned()) {
                return new Details(report, closes, erasureIds, restatements, null, null, null);
            }
            RunView view = new RunView(run, report.version());
            return new Details(
                    report,
                    closes,
                    erasureIds,
                    restatements,
                    RunHistory.before(transaction, run).orElse(null),
                    view.pipeline()
                            .windowing()
                            .map(windowing -> WindowSeries.of(transaction, view, windowing, windows))
                            .orElse(null),
                    report.rows() == 0 ? null : ArrivalSample.of(transaction, view, report.arrivalsShown(), arrivals));
        });
    }
}
