package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;

import dev.tidemark.app.Application;
import dev.tidemark.app.BrowseBooks;
import dev.tidemark.app.BrowseRun;
import dev.tidemark.app.FindRuns;
import dev.tidemark.app.ReadStatus;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.status.PipelineStatus;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Close;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Definition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline: its health, its runs, its sources and its closes.
 *
 * @param compare the form that compares two runs; null unless two have results
 * @param search the form that finds an event in the current run; null if that has none
 */
public record PipelinePage(
        Frame frame,
        PipelinesPage.Card card,
        List<Cell> links,
        TextTable runs,
        @Nullable Form compare,
        @Nullable Form search,
        TextTable sources,
        TextTable closes) {
    static PipelinePage read(Application app, String name, PageAddress address) {
        Paging paging = address.paging("runs");
        List<QueryResult.Row> runs = PageFailure.orNotFound(() -> new FindRuns(app).history(name, paging))
                .named();
        Definition definition = app.definition();
        ReadStatus.Overview overview = new ReadStatus(app).withRetired(List.of(name));
        Optional<PipelineStatus> status = overview.applied().stream().findFirst();
        Run current = status.isPresent()
                ? status.get().current()
                : overview.retired().get(0).current();
        RunReport report = current == null
                ? null
                : new FindRuns(app).manifest(RunReference.of(current.id())).report();
        BrowseBooks books = new BrowseBooks(app, name);
        List<Cell> links = new ArrayList<>();
        if (current != null && books.groups().isPresent()) {
            links.add(Cell.link("Restatements", PageAddress.restatements(name)));
        }
        if (status.isPresent() && TunePage.suits(status.get().applied())) {
            links.add(Cell.link("Tune the watermark", PageAddress.tune(name)));
        }
        return new PipelinePage(
                Frame.of(name, definition).describing(definition, name),
                PipelinesPage.cards(app, definition, overview).get(0),
                links,
                TextTable.of(
                                "runs",
                                List.of("run", "status", "notes", "started", "rows", "left out", "fingerprint"),
                                runs.stream().map(PipelinePage::cells).toList())
                        .page(address),
                pair(app, current, status.map(PipelineStatus::unpromoted), runs)
                        .map(DiffPage::form)
                        .orElse(null),
                report == null || report.rows() == 0
                        ? null
                        : EventPage.form(report, PageAddress.events(report.run().id())),
                report == null
                        ? TextTable.of("sources", List.of(), List.of())
                        : SourcesTable.of(report.figures().sources(), report.run(), address),
                closes(books.closes()).cutToPage(address));
    }

    /** The two runs that the form offers: what a block holds back, or else what readers last saw change, or else the newest two. */
    private static Optional<PageAddress> pair(
            Application app, @Nullable Run current, Optional<Run> newer, List<QueryResult.Row> runs) {
        if (current != null && newer.filter(Run::hasResults).isPresent()) {
            return newer.map(blocked -> PageAddress.diff(current.id(), blocked.id()));
        }
        Run seen = current == null ? null : new BrowseRun(app).standing(current).seenBefore();
        if (current != null && seen != null && seen.hasResults()) {
            return Optional.of(PageAddress.diff(seen.id(), current.id()));
        }
        List<Integer> kept = runs.stream()
                .filter(run ->
                        run.get("fingerprint") != null && run.text("is_pruned").equals("false"))
                .map(run -> Integer.valueOf(run.text("run_id")))
                .toList();
        return kept.size() < 2 ? Optional.empty() : Optional.of(PageAddress.diff(kept.get(1), kept.get(0)));
    }

    /** Whether a run that succeeded is healthy shows on its own page, so none is green here. */
    private static List<Cell> cells(QueryResult.Row run) {
        long failedChecks = run.number("failed_checks");
        String notes = Stream.of(
                        "true".equals(run.get("is_current"))
                                ? "current"
                                : "true".equals(run.get("was_current")) ? "was current" : "",
                        "true".equals(run.get("is_partial")) ? "partial" : "",
                        failedChecks == 0 ? "" : Words.count(failedChecks, "check") + " failed",
                        "true".equals(run.get("is_pruned")) ? "pruned" : "",
                        run.get("rerun_of") == null ? "" : "rerun of " + run.get("rerun_of"),
                        Objects.toString(run.get("labels"), ""))
                .filter(note -> !note.isEmpty())
                .collect(joining(", "));
        Cell status = Cell.state(run.text("status"));
        return List.of(
                Cell.run(Integer.parseInt(run.text("run_id"))),
                status.text().equals("succeeded") ? status.as("tag") : status,
                Cell.of(notes),
                Cell.value(run, "started_at"),
                count(run.get("rows")),
                count(run.get("left_out")),
                Cell.of(Objects.toString(run.get("fingerprint"), "")).as("code"));
    }

    private static Cell count(@Nullable String count) {
        return count == null ? Cell.BLANK : Cell.number(Long.parseLong(count));
    }

    private static TextTable closes(List<Close> closes) {
        return TextTable.of(
                "closes",
                List.of("close", "through", "figures of", "closed by", "closed at", "reopened at"),
                closes.stream()
                        .sorted(Comparator.comparing(Close::id).reversed())
                        .map(close -> {
                            Instant reopened = close.reopenedAt();
                            return List.of(
                                    reopened == null
                                            ? Cell.link(close.name(), PageAddress.adjustments(close))
                                            : Cell.of(close.name()),
                                    Cell.time(close.through()),
                                    Cell.run(close.runId()),
                                    Cell.of(close.closedBy()),
                                    Cell.moment(close.closedAt()),
                                    reopened == null ? Cell.BLANK : Cell.moment(reopened));
                        })
                        .toList());
    }
}
