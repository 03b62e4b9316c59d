package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;

import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's runs.
 *
 * @param comparable the runs of this page that have results, newest first
 * @param tune none where nothing can be late
 */
public record RunsPage(
        Frame frame,
        String pipeline,
        TextTable runs,
        List<String> comparable,
        @Nullable String tune) {
    static RunsPage read(Application app, String name, PageAddress address) {
        Paging paging = address.paging("runs");
        List<QueryResult.Row> runs = PageFailure.orNotFound(() -> new FindRuns(app).history(name, paging))
                .named();
        Definition definition = app.definition();
        Pipeline applied = definition.pipelines().get(name);
        return new RunsPage(
                Frame.of(name, definition).describing(definition, name),
                name,
                TextTable.of(
                                "runs",
                                List.of("run", "status", "notes", "started", "rows", "left out", "fingerprint"),
                                runs.stream().map(RunsPage::cells).toList())
                        .page(address),
                runs.stream()
                        .filter(run -> run.get("fingerprint") != null
                                && run.text("is_pruned").equals("false"))
                        .map(run -> run.text("run_id"))
                        .toList(),
                applied != null && TunePage.suits(applied)
                        ? PageAddress.tune(name).toString()
                        : null);
    }

    private static List<Cell> cells(QueryResult.Row run) {
        String notes = Stream.of(
                        "true".equals(run.get("is_current")) ? "current" : "",
                        "true".equals(run.get("is_pruned")) ? "pruned" : "",
                        run.get("rerun_of") == null ? "" : "rerun of " + run.get("rerun_of"),
                        Objects.toString(run.get("labels"), ""))
                .filter(note -> !note.isEmpty())
                .collect(joining(", "));
        return List.of(
                Cell.link("Run " + run.text("run_id"), PageAddress.run(Integer.parseInt(run.text("run_id")))),
                Cell.state(run.text("status")),
                Cell.of(notes),
                Cell.value(run, "started_at"),
                count(run.get("rows")),
                count(run.get("left_out")),
                Cell.of(Objects.toString(run.get("fingerprint"), "")).as("code"));
    }

    private static Cell count(@Nullable String count) {
        return count == null ? Cell.BLANK : Cell.number(Long.parseLong(count));
    }
}
