package dev.tidemark.server.page;

import dev.tidemark.app.Application;
import dev.tidemark.app.BrowseRun;
import dev.tidemark.app.RunReference;
import dev.tidemark.definition.Words;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.text.RestatedText;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The page of one run.
 *
 * @param figures its counts
 * @param restatements null if it restated nothing
 * @param windows null if the pipeline has no windows, or the run has no results
 * @param arrivals null if the run has no rows, or no results
 */
public record RunPage(
        Frame frame,
        Run run,
        Cell state,
        List<Cell> links,
        List<Fact> figures,
        List<Fact> facts,
        List<String> warnings,
        @Nullable TextTable restatements,
        TextTable checks,
        @Nullable WindowsPart windows,
        @Nullable ArrivalsPart arrivals) {
    static RunPage read(Application app, Run found, PageAddress address) {
        BrowseRun.Details details = new BrowseRun(app)
                .read(
                        RunReference.of(found.id()),
                        address.paging("restatements"),
                        WindowsPart.request(address),
                        ArrivalsPart.request(address));
        RunReport report = details.report();
        Run run = report.run();
        PipelineVersion version = report.version();
        Integer earlier = details.earlierRunId();
        List<Cell> links = new ArrayList<>();
        if (earlier != null) {
            links.add(Cell.link("Compare with run " + earlier, PageAddress.diff(earlier, run.id())));
        }
        if (run.isCurrent() && TunePage.suits(version.pipeline())) {
            links.add(Cell.link("Tune the watermark", PageAddress.tune(run.pipeline())));
        }
        return new RunPage(
                Frame.of(
                                "Run " + run.id() + " of " + run.pipeline(),
                                version.definition(),
                                Cell.link(run.pipeline(), PageAddress.pipeline(run.pipeline())))
                        .describing(version.definition(), run.pipeline()),
                run,
                Cell.state(run.status().toString()),
                links,
                run.status().isComplete() ? figures(report) : List.of(),
                facts(run, version.pipeline(), details),
                RestatedText.of(report).map(RestatedText::warnings).orElse(List.of()),
                details.restatements() == null
                        ? null
                        : TextTable.of("restatements", details.restatements(), List.of())
                                .page(address),
                TextTable.of(
                        "checks",
                        List.of("check", "result", "kind", "severity", "finding"),
                        report.checks().stream().map(RunPage::cells).toList()),
                details.windows() == null ? null : WindowsPart.of(details.windows(), report, address),
                details.arrivals() == null
                        ? null
                        : ArrivalsPart.of(details.arrivals(), report.arrivalsShown(), address));
    }

    static Cell watermark(Run run) {
        Instant watermark = run.watermark();
        return watermark == null ? Cell.of("unset") : Cell.time(watermark);
    }

    private static List<Fact> figures(RunReport report) {
        List<Fact> figures = new ArrayList<>();
        if (!report.pipeline().streams().isEmpty()) {
            figures.add(new Fact("rows", Cell.number(report.rows())));
        }
        report.outcomes().forEach((outcome, count) -> {
            if (count > 0) {
                figures.add(new Fact(Words.of(outcome), Cell.number(count)));
            }
        });
        report.pipeline().plan().operatorRelations().stream()
                .filter(relation -> relation != Relation.PUBLICATIONS)
                .forEach(relation -> figures.add(new Fact(
                        relation.toString(), Cell.number(report.totals().rowsIn(relation)))));
        figures.add(new Fact("pending", Cell.number(report.totals().pending().rows())));
        if (report.restated() != null) {
            figures.add(new Fact(
                    "restated since run " + report.restated().previousRunId(),
                    Cell.number(report.restated().windows())));
        }
        return figures;
    }

    private static List<Fact> facts(Run run, Pipeline pipeline, BrowseRun.Details details) {
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact("Started", Cell.time(run.startedAt().truncatedTo(ChronoUnit.SECONDS))));
        if (run.finishedAt() != null) {
            facts.add(Fact.of(
                    "Took",
                    String.format(
                            Locale.ROOT,
                            "%.1f s",
                            (double) Duration.between(run.startedAt(), run.finishedAt())
                                            .toMillis()
                                    / 1000)));
        }
        Integer read = run.upstreamRunId();
        if (read != null && pipeline.upstream() != null) {
            facts.add(new Fact(
                    "Read",
                    Cell.link("Run " + read + " of " + pipeline.upstream().name(), PageAddress.run(read))));
        }
        Integer original = run.rerunOf();
        if (original != null) {
            facts.add(new Fact("Rerun of", Cell.link("Run " + original, PageAddress.run(original))));
        }
        if (run.fingerprint() != null) {
            if (!pipeline.streams().isEmpty()) {
                facts.add(new Fact("Watermark", watermark(run)));
                facts.add(Fact.of(
                        "Replayed",
                        run.start().index() == 0
                                ? "from the start"
                                : "from row " + Words.number(run.start().index())));
            }
            facts.add(new Fact("Fingerprint", Cell.of(run.fingerprint()).as("code")));
        }
        List<Integer> erasures = details.erasureIds();
        if (!erasures.isEmpty()) {
            facts.add(Fact.of(
                    "Changed by",
                    "erasure " + erasures.get(erasures.size() - 1)
                            + (erasures.size() == 1 ? "" : " and " + Words.count(erasures.size() - 1, "earlier one"))));
        }
        details.closes()
                .forEach(close -> facts.add(Fact.of(
                        "Closed as " + close.name(),
                        "through " + Cell.time(close.through()).text())));
        return facts;
    }

    private static List<Cell> cells(CheckResult check) {
        return List.of(
                Cell.of(check.name()),
                Cell.state(check.passed() ? "passed" : check.blocks() ? "failed" : "warned"),
                Cell.of(check.kind()),
                Cell.of(check.severity()),
                Cell.of(check.detail()));
    }
}
