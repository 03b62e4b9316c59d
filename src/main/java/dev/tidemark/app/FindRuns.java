package dev.tidemark.app;

import dev.tidemark.model.Cut;
import dev.tidemark.model.Detail;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.catalog.KilledRuns;
import dev.tidemark.store.catalog.RunHistory;
import dev.tidemark.store.catalog.RunListing;
import dev.tidemark.store.catalog.RunNames;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Looks up runs, and what they recorded. */
public final class FindRuns {
    private final Application app;

    public FindRuns(Application app) {
        this.app = app;
    }

    /** All that is known of a run. */
    public record Manifest(RunReport report, List<String> labels) {}

    public Run one(RunReference reference) {
        return app.database.call(reference::resolve);
    }

    /** A run was killed if it has one of these ids, and is still running when it is read afterwards. */
    public Set<Integer> suspectedKilled() {
        return app.database.call(KilledRuns::suspects);
    }

    /** The cut that a run saw. A name may stand for the runs of several pipelines, if they all saw the same. */
    public Cut cutOf(RunReference reference) {
        return app.database.call(transaction -> {
            List<Cut> cuts = reference.isRelative()
                    ? List.of()
                    : reference.resolveAll(transaction).stream()
                            .map(Run::cut)
                            .distinct()
                            .toList();
            return cuts.size() == 1
                    ? cuts.get(0)
                    : reference.resolve(transaction).cut();
        });
    }

    public Manifest manifest(RunReference reference) {
        return app.database.read(transaction -> {
            Run run = reference.resolve(transaction);
            return new Manifest(RunReports.read(transaction, run), new RunNames(transaction).labelsOf(run));
        });
    }

    /** The current run of each pipeline of the applied definition that has one. */
    public Map<Run, RunFigures> current() {
        Set<String> pipelines = app.findDefinition()
                .map(applied -> applied.pipelines().keySet())
                .orElse(Set.of());
        return app.database.call(transaction -> pipelines.stream()
                .flatMap(pipeline -> new Runs(transaction).current(pipeline).stream())
                .collect(Collectors.toMap(run -> run, run -> RunReports.figures(transaction, run.id()))));
    }

    /** The runs with ids below one, of some pipelines or of all, newest first. */
    public List<Run> before(List<String> pipelines, int id, int limit) {
        return app.database.call(transaction -> new Runs(transaction).before(pipelines, id, limit));
    }

    /** Sends the newest runs as {@code tidemark.runs} shows them. */
    public void list(List<String> pipelines, int limit, Detail detail, RowReceiver receiver) {
        app.database.run(transaction -> RunListing.list(transaction, pipelines, limit, detail, receiver));
    }

    /** One page of a pipeline's runs, newest first. */
    public QueryResult history(String pipeline, Paging paging) {
        return app.database.call(transaction -> {
            new Runs(transaction).pipelines(List.of(pipeline));
            return RunHistory.list(transaction, pipeline, paging);
        });
    }
}
