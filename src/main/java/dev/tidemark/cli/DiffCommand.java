package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.CompareRuns;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.Diff;
import dev.tidemark.definition.Micros;
import dev.tidemark.json.Json;
import dev.tidemark.json.RowJson;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.LoadDifference;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import java.math.BigDecimal;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Say what differs between two runs, and why. Exits with 1 if anything does.",
        footer = {
            "  tidemark diff previous current --pipeline signups_by_city",
            "  tidemark diff march-close 14 --events --at 2026-03-02 --group city=Oslo"
        })
final class DiffCommand extends BaseCommand {
    @Parameters(index = "0", paramLabel = "OLD", description = "A run: its id, a label, current or previous.")
    private String before = "";

    @Parameters(index = "1", paramLabel = "NEW", description = "Another run of the same pipeline.")
    private String after = "";

    @Option(names = "--pipeline", paramLabel = "NAME", description = "Whose runs are meant.")
    private @Nullable String pipeline;

    @Option(names = "--events", description = "Also list the events behind each difference.")
    private boolean events;

    @Option(names = "--tolerance", paramLabel = "X", description = "Take numbers at most this far apart as equal.")
    private BigDecimal tolerance = BigDecimal.ZERO;

    @Mixin
    private WindowFilterOptions windows = new WindowFilterOptions();

    @Mixin
    private LimitOption limit = new LimitOption();

    @Override
    public Integer call() {
        Diff.Request request = new Diff.Request(tolerance, events, limit.rows(main().json()), windows.filter());
        try (Application app = open()) {
            Diff diff = new CompareRuns(app)
                    .compare(new RunReference(before, pipeline), new RunReference(after, pipeline), request);
            print(() -> json(diff), () -> new DiffSummary(diff).lines());
            if (diff.choosesNothing()) {
                warn(
                        "Neither run has such a window. Check the time and the group's spelling. For NULL, write --group COLUMN=.");
            }
            return diff.isEqual() ? Exit.SUCCESS : Exit.DIFFERENCE;
        }
    }

    private static Object json(Diff diff) {
        Map<String, @Nullable Object> json = Json.object(
                "pipeline", diff.after().run().pipeline(),
                "old_run", json(diff.before().run()),
                "new_run", json(diff.after().run()),
                "equal", diff.isEqual(),
                "definition_changes", diff.settings(),
                "inputs",
                        diff.inputs().stream()
                                .map(input -> Json.object(
                                        "input",
                                        input.input(),
                                        "old_rows",
                                        input.oldRows(),
                                        "new_rows",
                                        input.newRows()))
                                .toList(),
                "loads", diff.batches().stream().map(DiffCommand::json).toList(),
                "difference_count", diff.rows().count(),
                "changes", diff.changes(),
                "causes", diff.causes(),
                "differences", RowJson.of(diff.rows()));
        QueryResult listed = diff.events();
        if (listed != null) {
            json.putAll(Json.object(
                    "event_count",
                    listed.count(),
                    "events",
                    RowJson.of(listed),
                    "upstream",
                    diff.upstream().stream().map(DiffCommand::json).toList()));
        }
        return json;
    }

    private static Object json(Run run) {
        return Json.object(
                "run_id", run.id(),
                "fingerprint", run.fingerprint(),
                "cut_id", run.cut().id(),
                "until",
                        run.cut().until() == Micros.FOREVER
                                ? null
                                : Micros.toInstant(run.cut().until()),
                "finish", run.finish());
    }

    private static Object json(LoadDifference batch) {
        return Json.object(
                "input", batch.input(),
                "load_id", batch.loadId(),
                "file", batch.file(),
                "rows", batch.rows(),
                "only_in", batch.inNew() ? "new" : "old",
                "voided", batch.voided());
    }

    private static Object json(ChainLevel level) {
        return Json.object(
                "pipeline",
                level.pipeline(),
                "old_run",
                json(level.runs().get(0)),
                "new_run",
                json(level.runs().get(1)),
                "event_count",
                level.rows().count(),
                "events",
                RowJson.of(level.rows()));
    }
}
