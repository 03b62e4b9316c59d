package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.audit.Diff;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.evidence.PackContents;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.text.DiffText;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The file of a pack that an auditor reads first. */
final class PackSummary {
    private static final String INTRODUCTION = """
            Tidemark computes results by replaying stored rows under a definition. A run is one such replay, and its cut is
            the set of rows that it saw. This pack has the definitions and the rows, so the runs can be repeated without
            the database that they came from. With Java 17 and Tidemark's jar, this command does so:

                java -jar tidemark.jar verify PACK.zip --seal SEAL

            The seal is the SHA-256 of manifest.sha256, which has the SHA-256 of every other file. Get it from whoever kept
            it when the pack was written, and not from seal.txt: someone who alters a pack can rewrite that file too.""";

    private final PackContents pack;
    private final List<String> lines = new ArrayList<>();

    PackSummary(PackContents pack) {
        this.pack = pack;
    }

    List<String> lines() {
        lines.clear();
        lines.addAll(List.of("Evidence for " + PackText.contents(pack.index()) + ".", "", INTRODUCTION));
        for (int i = 0; i < pack.runs().size(); i++) {
            describe(pack.runs().get(i), pack.index().runs().get(i).definition());
        }
        pack.diffs().forEach(this::describe);
        List<List<@Nullable String>> tables = new ArrayList<>();
        pack.rows().forEach((path, rows) -> tables.add(Arrays.asList(path, Words.number(rows))));
        lines.addAll(List.of(
                "",
                "The tables are CSV in UTF-8, with times in UTC. ledger.csv says who stored each range of _seq, and when.",
                ""));
        lines.addAll(QueryResults.table(List.of("table", "rows"), tables, tables.size()));
        return lines;
    }

    private void describe(RunReport report, int definition) {
        Run run = report.run();
        long until = run.cut().until();
        lines.addAll(List.of("", "Run " + run.id() + " of " + run.pipeline()));
        add("ended", seconds(requireNonNull(run.finishedAt())) + ", " + run.status());
        add("definition", "definitions/" + definition + ".yaml");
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
        report.checks().forEach(check -> add("check", check.name() + (check.passed() ? " passed" : " FAILED")));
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
}
