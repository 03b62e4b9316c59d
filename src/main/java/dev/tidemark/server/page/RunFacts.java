package dev.tidemark.server.page;

import dev.tidemark.app.BrowseRun;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Words;
import dev.tidemark.model.LookupMisses;
import dev.tidemark.model.Promotion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The labelled values and small tables at the top of a run's page. */
final class RunFacts {
    private RunFacts() {}

    static Cell watermark(Run run) {
        Instant watermark = run.watermark();
        return watermark == null ? Cell.of("unset") : Cell.time(watermark);
    }

    static List<Fact> figures(RunReport report) {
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

    static List<Fact> facts(RunReport report, BrowseRun.Standing standing) {
        Run run = report.run();
        Pipeline pipeline = report.pipeline();
        List<Fact> facts = new ArrayList<>();
        facts.add(new Fact("Started", Cell.moment(run.startedAt())));

        Run current = standing.current();
        if (!run.isCurrent()) {
            facts.add(new Fact("Current run", current == null ? Cell.of("none") : Cell.run(current.id())));
        }
        if (run.finishedAt() != null && run.status().isComplete()) {
            facts.add(Fact.of(
                    "Took",
                    String.format(
                            Locale.ROOT,
                            "%.2f s",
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
            facts.add(new Fact("Rerun of", Cell.run(original)));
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
        standing.promotions().stream()
                .reduce((earlier, later) -> later)
                .ifPresent(last -> facts.add(new Fact(
                        "Promoted", Cell.link("by " + last.promotedBy() + ": " + last.reason(), "#promotions"))));
        List<Integer> erasures = standing.erasureIds();
        if (!erasures.isEmpty()) {
            facts.add(Fact.of(
                    "Changed by",
                    "erasure " + erasures.get(erasures.size() - 1)
                            + (erasures.size() == 1 ? "" : " and " + Words.count(erasures.size() - 1, "earlier one"))));
        }
        standing.closes()
                .forEach(close -> facts.add(new Fact(
                        "Closed as " + close.name(),
                        Cell.link("through " + Cell.time(close.through()).text(), PageAddress.adjustments(close)))));
        return facts;
    }

    static TextTable checks(RunReport report) {
        return TextTable.of(
                "checks",
                List.of("check", "result", "kind", "severity", "finding"),
                report.checks().stream()
                        .map(check -> List.of(
                                Cell.of(check.name()),
                                Cell.state(check.passed() ? "passed" : check.blocks() ? "failed" : "warned"),
                                Cell.of(check.kind()),
                                Cell.of(check.severity()),
                                Cell.of(check.detail())))
                        .toList());
    }

    static TextTable promotions(List<Promotion> promotions) {
        return TextTable.of(
                "promotions",
                List.of("became current", "in place of", "by", "why"),
                promotions.stream()
                        .map(promotion -> {
                            Integer previous = promotion.previousRunId();
                            return List.of(
                                    Cell.moment(promotion.promotedAt()),
                                    previous == null ? Cell.BLANK : Cell.run(previous),
                                    Cell.of(promotion.promotedBy()),
                                    Cell.of(promotion.reason()));
                        })
                        .toList());
    }

    /** An example can take a pass over all events, so it is looked for only on request, or where most rows missed. */
    static TextTable lookups(BrowseRun browse, RunReport report, PageAddress address) {
        List<List<Cell>> rows = new ArrayList<>();
        for (LookupMisses misses : LookupMisses.of(report)) {
            Lookup lookup = misses.lookup();
            Cell example = Cell.BLANK;
            if (misses.missed() > 0 && report.run().hasResults()) {
                example = misses.isMost() || address.text("missed").equals(lookup.name())
                        ? Cell.of(browse.exampleOfMiss(report, lookup).orElse("No example could be found."))
                        : Cell.link(
                                "Find an example",
                                address.with("missed", lookup.name()).at("lookups"));
            }
            rows.add(List.of(
                    Cell.of(lookup.name()),
                    Cell.number(misses.asked()),
                    Cell.number(misses.missed()).as(misses.missed() > 0 ? "number changed" : "number"),
                    Cell.of(lookup.required() ? "is left out as missing" : "keeps NULL values"),
                    example));
        }
        return TextTable.of("lookups", List.of("lookup", "rows", "missed", "a row that misses", "example"), rows);
    }
}
