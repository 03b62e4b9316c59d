package dev.tidemark.server.page;

import dev.tidemark.app.Application;
import dev.tidemark.app.BrowseRun;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.ArrivalSample;
import dev.tidemark.audit.WindowSeries;
import dev.tidemark.audit.status.Concern;
import dev.tidemark.audit.status.Health;
import dev.tidemark.audit.status.RunConcerns;
import dev.tidemark.model.BookRows;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.text.RestatedText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The page of one run.
 *
 * @param tags its status, whether it is current, and its health
 * @param figures its counts
 * @param search the form that finds an event; null if the run has none
 * @param choice the form that filters the windows, restatements and refusals; null if there is nothing to filter
 * @param restatements null if it restated nothing
 * @param windows null if the pipeline has no windows, or the run has no results
 * @param arrivals null if the run has no rows, or no results
 */
public record RunPage(
        Frame frame,
        Run run,
        List<Cell> tags,
        List<Cell> links,
        List<Notice> notices,
        List<Fact> figures,
        List<Fact> facts,
        TextTable promotions,
        TextTable checks,
        TextTable lookups,
        TextTable sources,
        @Nullable Form search,
        @Nullable Form choice,
        @Nullable TextTable restatements,
        @Nullable WindowsPart windows,
        @Nullable ArrivalsPart arrivals) {
    static RunPage read(Application app, RunReport found, PageAddress address) {
        Frame frame = Frame.of("Run " + found.run().id() + " of " + found.run().pipeline(), found);
        Form choice = choice(found, address);
        List<Form> forms = address.has("first") || address.has("last")
                ? List.of(choice, ArrivalsPart.form(address))
                : List.of(choice);
        return PageFailure.keepingForms(
                frame, forms, () -> read(new BrowseRun(app), found.run(), address, frame, choice));
    }

    private static Form choice(RunReport report, PageAddress address) {
        return report.pipeline()
                .windowing()
                .map(windowing -> Choice.form(
                        address,
                        address.only(),
                        "From",
                        Choice.groupsOf(windowing),
                        Form.Field.checkbox(address, "List only corrected windows", "corrected")))
                .orElseGet(() -> Choice.form(address, address.only(), "From", List.of()));
    }

    private static RunPage read(BrowseRun browse, Run found, PageAddress address, Frame frame, Form choice) {
        BrowseRun.Details details = browse.read(
                RunReference.of(found.id()),
                address.paging("restatements"),
                WindowsPart.request(address),
                ArrivalsPart.request(address));
        RunReport report = details.report();
        Run run = report.run();
        BookRows restated = details.restatements();
        WindowSeries windows = details.windows();
        ArrivalSample arrivals = details.arrivals();
        return new RunPage(
                frame,
                run,
                tags(run, details.health()),
                links(report, details.standing()),
                notices(details),
                run.status().isComplete() ? RunFacts.figures(report) : List.of(),
                RunFacts.facts(report, details.standing()),
                RunFacts.promotions(details.standing().promotions()),
                RunFacts.checks(report),
                RunFacts.lookups(browse, report, address),
                SourcesTable.of(report.figures().sources(), run, address),
                arrivals == null ? null : EventPage.form(report, PageAddress.events(run.id())),
                restated == null && arrivals == null ? null : choice,
                restated == null
                        ? null
                        : BookPage.table("restatements", restated, /* namesRun= */ false)
                                .page(address),
                windows == null ? null : WindowsPart.of(windows, report, address),
                arrivals == null ? null : ArrivalsPart.of(arrivals, report, address));
    }

    /** Green is kept for a run about which there is nothing to warn. */
    private static List<Cell> tags(Run run, Health health) {
        List<Cell> tags = new ArrayList<>();
        Cell status = Cell.state(
                health.has(Concern.Kind.KILLED) ? "killed" : run.status().toString());
        tags.add(
                run.status() == Run.Status.SUCCEEDED && (health.isUnhealthy() || run.isPartial())
                        ? status.as("tag")
                        : status);
        if (health.isUnhealthy() && !health.label().equals(status.text())) {
            tags.add(Cell.health(health));
        }
        if (run.isPartial()) {
            tags.add(Cell.of("partial").as("tag warn"));
        }
        tags.add(Cell.state(run.isCurrent() ? "current" : "not current"));
        return tags;
    }

    private static List<Cell> links(RunReport report, BrowseRun.Standing standing) {
        Run run = report.run();
        Run seen = standing.seenBefore();
        Run current = standing.current();
        List<Cell> links = new ArrayList<>();
        if (run.hasResults() && seen != null) {
            links.add(
                    seen.hasResults()
                            ? Cell.link("Compare with run " + seen.id(), PageAddress.diff(seen.id(), run.id()))
                            : Cell.link(
                                    "Run " + seen.id() + ", which readers saw before, is pruned",
                                    PageAddress.run(seen.id())));
        }
        if (run.hasResults() && current != null && !run.isCurrent() && !current.equals(seen)) {
            links.add(Cell.link("Compare with the current run", PageAddress.diff(run.id(), current.id())));
        }
        if (run.isCurrent() && TunePage.suits(report.pipeline())) {
            links.add(Cell.link("Tune the watermark", PageAddress.tune(run.pipeline())));
        }
        return links;
    }

    private static List<Notice> notices(BrowseRun.Details details) {
        Run run = details.report().run();
        Run current = details.standing().current();
        boolean isPast = current != null && !run.isCurrent() && current.supersedes(run);
        List<Notice> notices = new ArrayList<>();
        Notice.of(details.health(), run).forEach(notice -> notices.add(isPast ? notice.withoutRemedy() : notice));
        if (run.isPartial()) {
            notices.add(Notice.warning(RunConcerns.partOf(run)));
        }
        RestatedText.of(details.report())
                .ifPresent(text -> text.warnings().forEach(warning -> notices.add(Notice.warning(warning))));
        return notices;
    }
}
