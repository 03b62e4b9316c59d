package dev.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.audit.Diff;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.evidence.PackContents;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.text.DiffText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The file of a pack that an auditor reads first. */
final class PackSummary {
    private final PackContents pack;
    private final List<String> lines = new ArrayList<>();

    PackSummary(PackContents pack) {
        this.pack = pack;
    }

    List<String> lines() {
        lines.clear();
        List<String> pipelines = pack.runs().stream()
                .map(report -> report.run().pipeline())
                .distinct()
                .toList();
        lines.add("This is Tidemark's evidence for " + Words.count(pack.runs().size(), "run") + " of "
                + Words.count(pipelines.size(), "pipeline")
                + ". The end of this file explains its terms, and how to check it.");
        for (String pipeline : pipelines) {
            IntStream.range(0, pack.runs().size())
                    .filter(i -> pack.runs().get(i).run().pipeline().equals(pipeline))
                    .forEach(i -> describe(
                            pack.runs().get(i), pack.index().runs().get(i).definition()));
            pack.diffs().stream()
                    .filter(diff -> diff.after().run().pipeline().equals(pipeline))
                    .forEach(this::describe);
        }
        List<List<@Nullable String>> tables = new ArrayList<>();
        pack.rows().forEach((path, rows) -> tables.add(Arrays.asList(path, Words.number(rows))));
        lines.add("");
        lines.addAll(QueryResults.table(List.of("table", "rows"), tables, tables.size()));
        lines.addAll(List.of("", guide()));
        return lines;
    }

    private void describe(RunReport report, int definition) {
        Run run = report.run();
        long until = run.cut().until();
        lines.addAll(List.of("", "Run " + run.id() + " of " + run.pipeline()));
        add("ended", seconds(requireNonNull(run.finishedAt())) + ", " + run.status());
        add("definition", "definitions/" + definition + ".yaml");
        add(
                "figures",
                "results/" + run.pipeline() + "/run-" + run.id() + "/" + RunSummary.mainRelation(report) + ".csv");
        add(
                "cut",
                run.cut().id()
                        + (until == Micros.FOREVER
                                ? ""
                                : ", with the rows that had arrived by " + Micros.toInstant(until))
                        + (run.finish() ? ", declared complete" : ""));
        if (run.upstreamRunId() != null) {
            add("read", "run " + run.upstreamRunId());
        }
        if (report.rows() > 0) {
            add("rows", Words.number(report.rows()) + ": " + RunSummary.outcomes(report, outcome -> true));
        }
        if (run.watermark() != null) {
            add("watermark", run.watermark().toString());
        }
        report.checks()
                .forEach(check -> add(
                        "check",
                        check.name() + " (" + check.kind() + ", " + check.severity() + ")"
                                + (check.passed() ? " passed" : " FAILED")));
        add("fingerprint", String.valueOf(run.fingerprint()));
        pack.closes().stream()
                .filter(close -> close.runId() == run.id())
                .forEach(close -> add(
                        "closed",
                        "through " + close.through() + " as " + close.name() + ", by "
                                + Words.printable(close.closedBy()) + " at " + seconds(close.closedAt())));
    }

    /** It leaves out the settings that differ, because those can include a webhook's address. */
    private void describe(Diff diff) {
        DiffSummary summary = new DiffSummary(diff);
        lines.addAll(List.of("", new DiffText(diff, "->").headline()));
        if (!diff.isEqual()) {
            add("causes", summary.causes());
            pack.closes().stream()
                    .filter(close -> close.runId() == diff.before().run().id())
                    .forEach(close -> add(
                            "adjustments",
                            "the differences in the period of " + close.name() + ", which ends at " + close.through()));
            lines.add("");
            summary.differences().forEach(line -> lines.add(line.replace("--limit 0 shows all", "diff.csv has all")));
        }
    }

    private void add(String label, String text) {
        lines.add(String.format("  %-12s %s", label, text));
    }

    private static Instant seconds(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS);
    }

    private static String guide() {
        try (InputStream text = requireNonNull(PackSummary.class.getResourceAsStream("pack-guide.txt"))) {
            return new String(text.readAllBytes(), UTF_8).stripTrailing();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
