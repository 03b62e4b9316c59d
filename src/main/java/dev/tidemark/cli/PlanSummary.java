package dev.tidemark.cli;

import dev.tidemark.audit.Diff;
import dev.tidemark.definition.Words;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.Heading;
import dev.tidemark.model.QueryResult;
import dev.tidemark.rehearsal.Preview;
import dev.tidemark.text.DiffText;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A preview for people. */
record PlanSummary(Preview preview, Outline outline) {
    private static final List<Heading> TOTALS = List.of(
            new Heading("total", Heading.Kind.TEXT),
            new Heading("now", Heading.Kind.NUMBER),
            new Heading("planned", Heading.Kind.NUMBER),
            new Heading("change", Heading.Kind.NUMBER));

    List<String> lines(Path file) {
        outline.paragraph("Applying " + file
                + (preview.changes().isEmpty() ? " would not change the definition." : " would make these changes:"));
        outline.list(preview.changes());
        preview.warnings().forEach(warning -> outline.paragraph("Warning: " + warning));
        preview.pipelines().forEach(this::add);
        List<String> changed = preview.pipelines().stream()
                .filter(Preview.Replayed::changesFigures)
                .map(Preview.Replayed::name)
                .toList();
        outline.paragraph(
                changed.isEmpty()
                        ? "No figure would change."
                        : "Figures would change in " + String.join(", ", changed) + ".");
        if (!preview.leftOut().isEmpty()) {
            outline.paragraph(
                    "This leaves out what has happened since the current runs, which the next run will also take in:");
            outline.list(preview.leftOut().stream()
                    .map(backlog -> backlog.input() + ": " + Words.count(backlog.added(), "row") + " added, "
                            + Words.number(backlog.voided()) + " voided")
                    .toList());
        }
        return outline.lines;
    }

    private void add(Preview.Replayed pipeline) {
        outline.heading(pipeline.name());
        Diff diff = pipeline.diff();
        if (diff == null) {
            outline.paragraph("It has no current run"
                    + (pipeline.changesFigures()
                            ? ", so all its figures are new."
                            : ", and it has no rows on the cut that was replayed."));
        } else if (diff.isEqual()) {
            outline.paragraph("No " + new DiffText(diff, "->").noun() + " would differ from run "
                    + diff.before().run().id() + "."
                    + (pipeline.changedViews().isEmpty()
                            ? ""
                            : " These views would still change: " + String.join(", ", pipeline.changedViews()) + "."));
        } else {
            DiffSummary summary = new DiffSummary(diff);
            outline.paragraph("The next run and run " + diff.before().run().id() + " would "
                    + new DiffText(diff, "->").verdict() + " Causes: " + summary.causes() + ".");
            outline.table(summary.differenceTable());
        }
        List<List<@Nullable String>> totals = pipeline.totals().stream()
                .filter(total -> isSet(total.before()) || isSet(total.after()))
                .map(PlanSummary::cells)
                .toList();
        if (!totals.isEmpty()) {
            outline.table(new QueryResult(TOTALS, totals, totals.size()));
        }
        List<List<@Nullable String>> checks =
                pipeline.report().checks().stream().map(PlanSummary::cells).toList();
        if (!checks.isEmpty()) {
            outline.table(QueryResults.ofText(List.of("check", "result", "finding"), checks, checks.size()));
        }
        if (pipeline.assumesFinish()) {
            outline.paragraph("These are the figures of 'run --finish', because the current run had that option too.");
        }
        if (pipeline.blockedUpstream() != null) {
            outline.paragraph("It would be held back, because a check would block " + pipeline.blockedUpstream()
                    + ". These figures would follow once that run was promoted.");
        }
    }

    private static boolean isSet(@Nullable BigDecimal total) {
        return total != null && total.signum() != 0;
    }

    private static List<@Nullable String> cells(Preview.Figure total) {
        return Arrays.<@Nullable String>asList(
                total.name(),
                text(total.before()),
                text(total.after()),
                total.changes() ? (total.change().signum() > 0 ? "+" : "") + text(total.change()) : "0");
    }

    private static List<@Nullable String> cells(CheckResult check) {
        return Arrays.<@Nullable String>asList(
                check.name(), check.passed() ? "passes" : check.blocks() ? "blocks the run" : "warns", check.detail());
    }

    private static String text(@Nullable BigDecimal number) {
        return number == null ? "-" : number.stripTrailingZeros().toPlainString();
    }
}
