package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.audit.status.WatermarkHold;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.text.RestatedText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A complete run in a few lines. */
final class RunSummary {

    private final RunReport report;
    private final Run run;
    private final Pipeline pipeline;
    private final Totals totals;
    private final List<String> lines = new ArrayList<>();

    RunSummary(RunReport report) {
        this.report = report;
        run = report.run();
        pipeline = report.pipeline();
        totals = report.totals();
    }

    List<String> lines() {
        lines.clear();
        double seconds =
                (double) Duration.between(run.startedAt(), run.finishedAt()).toMillis() / 1000;
        lines.add(String.format(
                Locale.ROOT,
                "%s: run %d %s in %.1f s, and is %s.",
                run.pipeline(),
                run.id(),
                run.status() == Run.Status.BLOCKED ? "was BLOCKED" : run.status(),
                seconds,
                run.isCurrent() ? "current" : "not current"));
        add(
                "read",
                pipeline.upstream() == null
                        ? ""
                        : "run " + run.upstreamRunId() + " of "
                                + pipeline.upstream().name());
        if (!pipeline.clocks().isEmpty()) {
            add(
                    "rows",
                    Words.number(report.rows()) + (report.rows() == 0 ? "" : ": " + outcomes(report, outcome -> true)));
        }
        add("duplicates", duplicates());
        add("changes", changes());
        add("replayed", replayed());
        add(
                "lookups",
                pipeline.lookups().stream()
                        .map(lookup -> lookup.name() + " missed "
                                + Words.number(totals.missed(lookup).rows()))
                        .collect(joining(", ")));
        add("results", results());
        add("restated", RestatedText.of(report).map(RestatedText::count).orElse(""));
        add("pending", pending());
        add("checks", report.checks().isEmpty() ? "" : checks());
        add("fingerprint", String.valueOf(run.fingerprint()));
        warnings().forEach(warning -> add("WARNING", warning));
        if (run.status() == Run.Status.BLOCKED) {
            add("overrule", "tidemark promote " + run.id());
        }
        add("try", "tidemark sql 'select * from " + view(mainRelation(report)) + " limit 10'");
        return lines;
    }

    private String checks() {
        long passed = report.checks().stream().filter(CheckResult::passed).count();
        return report.checks().stream()
                .filter(CheckResult::hadNothingToJudge)
                .collect(Collectors.groupingBy(
                        CheckResult::detail, TreeMap::new, Collectors.mapping(CheckResult::name, joining(", "))))
                .entrySet()
                .stream()
                .map(checks -> "; " + checks.getValue() + " had " + checks.getKey())
                .collect(joining("", passed + " of " + report.checks().size() + " passed", ""));
    }

    List<String> warnings() {
        Stream<String> breaches = report.checks().stream()
                .filter(check -> !check.passed())
                .map(check -> "the check " + check.name() + (check.blocks() ? " blocks the run: " : " failed: ")
                        + Words.printable(check.detail()));
        Stream<String> moved = RestatedText.of(report).stream().flatMap(text -> text.warnings().stream());
        return Stream.of(leftOut().stream(), moved, breaches)
                .flatMap(Function.identity())
                .toList();
    }

    /** Sources often deliver a row twice, so duplicates are no cause for a warning. */
    private String duplicates() {
        long rows = totals.of(Outcome.DUPLICATE).rows();
        boolean mayBeEdits =
                pipeline.streams().stream().allMatch(stream -> stream.id() != null && stream.changes() == null);
        return rows == 0
                ? ""
                : Words.count(rows, "row") + " left out; see " + view(Relation.REJECTS)
                        + (mayBeEdits ? ". If they are edits, give the stream 'changes'." : "");
    }

    private String changes() {
        return pipeline.followsChanges()
                ? Words.count(totals.replaced().rows(), "row") + " replaced or taken out, "
                        + Words.number(totals.rowsIn(Relation.LATEST)) + " standing"
                : "";
    }

    private static boolean isWarnedOf(Outcome outcome) {
        return outcome.isRefusal() && outcome != Outcome.DUPLICATE;
    }

    private List<String> leftOut() {
        long leftOut = report.outcomes().entrySet().stream()
                .filter(outcome -> isWarnedOf(outcome.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
        long byWindows = totals.of(Relation.REJECTS).rows()
                - totals.of(Outcome.DUPLICATE).rows()
                - leftOut
                + totals.of(Outcome.LATE).rows();
        List<String> warnings = new ArrayList<>();
        if (leftOut > 0) {
            warnings.add(Words.count(leftOut, "row") + " left out (" + outcomes(report, RunSummary::isWarnedOf)
                    + "); see " + view(Relation.REJECTS));
        }
        // Sliding windows can refuse a row that others accept.
        if (byWindows > totals.of(Outcome.LATE).rows()) {
            warnings.add("closed windows left out a row " + Words.count(byWindows, "time") + "; see "
                    + view(Relation.REJECTS));
        }
        return warnings;
    }

    private void add(String label, String text) {
        if (!text.isEmpty()) {
            lines.add(String.format("  %-12s %s", label, text));
        }
    }

    static String outcomes(RunReport report, Predicate<Outcome> wanted) {
        return report.outcomes().entrySet().stream()
                .filter(outcome -> outcome.getValue() > 0 && wanted.test(outcome.getKey()))
                .map(outcome -> Words.number(outcome.getValue()) + " " + Words.of(outcome.getKey()))
                .collect(joining(", "));
    }

    private String replayed() {
        Run.Start start = run.start();
        String how = start.index() == 0
                ? "all from the start"
                : (pipeline.upstream() == null
                                ? Words.count(report.rows() - start.index(), "row")
                                : "the rows given at " + Words.count(report.indexes() - start.index(), "source event"))
                        + ", continuing after the first " + Words.number(start.index());
        if (start.reason() != null) {
            return how + "; rewound "
                    + Words.count(start.rewound(), pipeline.upstream() == null ? "row" : "source event") + " because "
                    + start.reason();
        }
        return start.index() == 0 ? "" : how;
    }

    private String results() {
        long rows = totals.rowsIn(mainRelation(report));
        return switch (mainRelation(report)) {
            case WINDOWS ->
                Words.count(rows, "window") + ", "
                        + Words.count(totals.of(Relation.CORRECTIONS).rows(), "correction");
            case TIMELINE -> Words.count(rows, "span");
            default -> Words.count(rows, "row") + " in " + mainRelation(report);
        };
    }

    private String pending() {
        long waiting = totals.pending().rows();
        if (waiting == 0) {
            return "";
        }
        String count = Words.count(waiting, mainRelation(report) == Relation.WINDOWS ? "window" : "row");
        WatermarkHold hold = WatermarkHold.of(report);
        if (hold.isStalled()) {
            return count + ". " + hold.reason() + " " + hold.remedy();
        }
        SourceStatus slowest = report.figures().sources().get(0);
        String why =
                run.watermark() == null ? "there is no watermark yet" : "the watermark is only at " + run.watermark();
        if (slowest.mark() == Micros.BEGINNING) {
            why += ", as " + slowest.label() + " has no mark";
        } else if (report.figures().sources().size() > 1) {
            why += ", held by " + slowest.label();
        }
        return count + ": " + why + ". Load later rows, or run with --finish.";
    }

    static Relation mainRelation(RunReport report) {
        return report.pipeline().plan().mainRelation();
    }

    private String view(Relation relation) {
        return "tm_" + run.pipeline() + "." + relation + (run.isCurrent() ? "" : "_by_run where _run_id = " + run.id());
    }
}
