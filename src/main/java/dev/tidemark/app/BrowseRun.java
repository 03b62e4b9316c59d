package dev.tidemark.app;

import dev.tidemark.audit.ArrivalSample;
import dev.tidemark.audit.WindowSeries;
import dev.tidemark.audit.status.Health;
import dev.tidemark.audit.status.RunConcerns;
import dev.tidemark.definition.Lookup;
import dev.tidemark.model.BookRows;
import dev.tidemark.model.Close;
import dev.tidemark.model.Paging;
import dev.tidemark.model.Promotion;
import dev.tidemark.model.Refusal;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.run.MissWarnings;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.BookQueries;
import dev.tidemark.store.audit.RefusalQueries;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.Closes;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.KilledRuns;
import dev.tidemark.store.catalog.RunHistory;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what the page of a run shows. Every part is bounded, however large the run. */
public final class BrowseRun {
    private final Application app;

    public BrowseRun(Application app) {
        this.app = app;
    }

    /**
     * A run's place among the others.
     *
     * @param current its pipeline's current run
     * @param seenBefore the run that readers saw before it, even if that has been pruned
     * @param closes those that stand at its figures
     * @param erasureIds those that have changed rows which it had read
     */
    public record Standing(
            @Nullable Run current,
            @Nullable Run seenBefore,
            List<Promotion> promotions,
            List<Close> closes,
            List<Integer> erasureIds) {}

    /**
     * What the page shows.
     *
     * @param restatements one page of what its last promotion restated; none if that was nothing
     * @param windows none without windows, or without results
     * @param arrivals none without rows, or without results
     */
    public record Details(
            RunReport report,
            Health health,
            Standing standing,
            @Nullable BookRows restatements,
            @Nullable WindowSeries windows,
            @Nullable ArrivalSample arrivals) {}

    /** The windows' filter also applies to the restatements. */
    public Details read(
            RunReference reference, Paging restated, WindowSeries.Request windows, ArrivalSample.Request arrivals) {
        Set<Integer> suspects = app.database.call(KilledRuns::suspects);
        return app.database.read(transaction -> {
            Run run = reference.resolve(transaction);
            RunReport report = RunReports.read(transaction, run);
            Health health = new Health(
                    switch (run.status()) {
                        case RUNNING -> suspects.contains(run.id()) ? List.of(RunConcerns.killed(run)) : List.of();
                        case FAILED -> List.of(RunConcerns.failed(run));
                        case SUCCEEDED, BLOCKED -> RunConcerns.of(transaction, report);
                    });
            Standing standing = standing(transaction, run);
            BookRows restatements = report.restated() == null
                            || report.restated().windows() == 0
                    ? null
                    : new BookQueries(transaction, run.pipeline()).restatedBy(report, windows.filter(), restated);
            if (!run.hasResults()) {
                return new Details(report, health, standing, restatements, null, null);
            }
            RunView view = new RunView(run, report.version());
            return new Details(
                    report,
                    health,
                    standing,
                    restatements,
                    view.pipeline()
                            .windowing()
                            .map(windowing -> WindowSeries.of(transaction, view, windowing, windows))
                            .orElse(null),
                    report.rows() == 0 ? null : ArrivalSample.of(transaction, view, report.arrivalsShown(), arrivals));
        });
    }

    public Standing standing(Run run) {
        return app.database.read(transaction -> standing(transaction, run));
    }

    private static Standing standing(Transaction transaction, Run run) {
        return new Standing(
                new Runs(transaction).current(run.pipeline()).orElse(null),
                run.status().isComplete()
                        ? RunHistory.seenBefore(transaction, run).orElse(null)
                        : null,
                RunHistory.promotionsOf(transaction, run),
                new Closes(transaction).of(run),
                new Erasures(transaction).idsTouching(run));
    }

    /** One page of the refusals at an arrival index. */
    public List<Refusal> refusalsAt(Run run, long index, Paging paging) {
        return app.database.read(
                transaction -> new RefusalQueries(transaction, RunView.kept(transaction, run), index, index)
                        .page(WindowFilter.NONE, paging));
    }

    /** Says why a lookup found nothing for a typical row. It can take a pass over the run's events. */
    public Optional<String> exampleOfMiss(RunReport report, Lookup lookup) {
        return MissWarnings.example(app.database, report, lookup);
    }
}
