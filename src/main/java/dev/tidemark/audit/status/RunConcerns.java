package dev.tidemark.audit.status;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.LookupMisses;
import dev.tidemark.model.Promotion;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Upstream;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.Access;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.StatusQueries;
import dev.tidemark.store.catalog.RunHistory;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Judges the results of one complete run, whether it is current or not. */
public final class RunConcerns {
    /** A schedule that runs every minute would otherwise warn of each single late row. */
    private static final long FEWEST_NEW_REFUSALS = 10;

    private final Transaction transaction;
    private final RunReport report;
    private final Run run;
    private final List<Concern> concerns = new ArrayList<>();

    private RunConcerns(Transaction transaction, RunReport report) {
        this.transaction = transaction;
        this.report = report;
        run = report.run();
    }

    public static List<Concern> of(Transaction transaction, RunReport report) {
        RunConcerns judged = new RunConcerns(transaction, report);
        judged.checks();
        judged.results();
        judged.lookups();
        judged.upstream();
        return judged.concerns;
    }

    private void add(Concern.Kind kind, String problem, String remedy) {
        concerns.add(new Concern(kind, run.id(), problem, remedy));
    }

    /** A rerun is not checked, so it takes the verdict of the run that it repeats. */
    private void checks() {
        Run checked = run;
        while (checked.rerunOf() != null) {
            checked = new Runs(transaction).get(checked.rerunOf());
        }
        List<CheckResult> checks = checked.equals(run) ? report.checks() : RunReports.checks(transaction, checked.id());
        if (checked.status() == Run.Status.BLOCKED) {
            List<Promotion> promotions = RunHistory.promotionsOf(transaction, run);
            concerns.add(
                    promotions.isEmpty()
                            ? blocked(checked, checks)
                            : overruled(promotions.get(promotions.size() - 1), checks));
        }
        checks.stream()
                .filter(check -> !check.passed() && !check.blocks())
                .forEach(check -> add(
                        Concern.Kind.WARNED,
                        finding(check),
                        "Mend the cause, or change the check's bound if it is too strict."));
    }

    static Concern blocked(Run run, List<CheckResult> checks) {
        return new Concern(
                Concern.Kind.BLOCKED,
                run.id(),
                "Run " + run.id() + " was kept from becoming current. " + blocks(checks),
                "Mend the cause and run again, or accept the results with 'tidemark promote " + run.id() + "'.");
    }

    private Concern overruled(Promotion promotion, List<CheckResult> checks) {
        return new Concern(
                Concern.Kind.OVERRULED,
                run.id(),
                "Run " + run.id() + " was promoted by " + Words.printable(promotion.promotedBy()) + " over a block. "
                        + blocks(checks),
                "Later runs are checked again, and are blocked too if the cause remains. This warning ends with the next run that passes.");
    }

    private static String blocks(List<CheckResult> checks) {
        return checks.stream()
                .filter(CheckResult::blocksRun)
                .map(RunConcerns::finding)
                .collect(joining(" "));
    }

    private static String finding(CheckResult check) {
        return "The check " + check.name() + " failed: "
                + Words.printable(check.detail()).replaceFirst("\\.?$", ".");
    }

    private void results() {
        Totals totals = report.totals();
        String rejects = "'rejects' in the schema tm_" + run.pipeline() + " gives the reason for each row.";
        if (taken(totals) == 0 && refused(totals) > 0) {
            add(
                    Concern.Kind.ALL_REFUSED,
                    "Run " + run.id() + " took none of its " + Words.count(report.rows(), "row") + ": "
                            + outcomes(totals, new Totals()) + ".",
                    "The view " + rejects);
            return;
        }
        progress();
        if (2 * refused(totals) > report.rows()) {
            add(
                    Concern.Kind.MOST_REFUSED,
                    "Run " + run.id() + " refused more than half of its rows: " + outcomes(totals, new Totals()) + ".",
                    "The view " + rejects);
        }
        if (refused(totals) < FEWEST_NEW_REFUSALS) {
            return;
        }
        RunHistory.firstWithSameRowsTaken(transaction, run).ifPresent(before -> {
            Totals earlier = RunReports.totals(transaction, before.id());
            if (refused(totals) - refused(earlier) >= FEWEST_NEW_REFUSALS) {
                add(
                        Concern.Kind.NEW_ROWS_REFUSED,
                        "Run " + run.id() + " took no more rows than run " + before.id() + ". The rest are "
                                + outcomes(totals, earlier) + ".",
                        "The view " + rejects);
            }
        });
    }

    private static long taken(Totals totals) {
        return Stream.of(Outcome.ACCEPTED, Outcome.BACKFILLED)
                .mapToLong(outcome -> totals.of(outcome).rows())
                .sum();
    }

    /** Sources often deliver a row twice, so duplicates do not count. */
    private static long refused(Totals totals) {
        return Stream.of(Outcome.values())
                .filter(outcome -> outcome.isRefusal() && outcome != Outcome.DUPLICATE)
                .mapToLong(outcome -> totals.of(outcome).rows())
                .sum();
    }

    private static String outcomes(Totals totals, Totals without) {
        return Stream.of(Outcome.values())
                .filter(outcome ->
                        totals.of(outcome).rows() > without.of(outcome).rows())
                .map(outcome -> Words.number(
                                totals.of(outcome).rows() - without.of(outcome).rows()) + " " + Words.of(outcome))
                .collect(joining(", "));
    }

    private void progress() {
        long pending = report.totals().pending().rows();
        long results = report.totals().rowsIn(report.pipeline().plan().mainRelation());
        String nothing = "Run " + run.id() + " published nothing. ";
        WatermarkHold hold = WatermarkHold.of(report);
        String waiting = Words.count(pending, report.pipeline().windowing().isPresent() ? "window" : "row")
                + (pending == 1 ? " is" : " are") + " pending. " + hold.reason();
        if (pending > 0 && pending == results) {
            add(Concern.Kind.NOTHING_PUBLISHED, nothing + waiting, hold.remedy());
        } else if (pending > 0 && hold.isStalled() && couldPublish()) {
            add(Concern.Kind.STALLED, waiting, hold.remedy());
        } else if (results == 0 && report.rows() > 0) {
            add(
                    Concern.Kind.NOTHING_PUBLISHED,
                    nothing + "No result came of its rows: " + outcomes(report.totals(), new Totals()) + ".",
                    "Check the pipeline's 'where' and what it matches on. 'tidemark explain' tells what became of a row.");
        } else if (results == 0) {
            Upstream upstream = report.pipeline().upstream();
            add(
                    Concern.Kind.NOTHING_PUBLISHED,
                    nothing + "It got no rows from " + report.pipeline().from().name() + ".",
                    upstream == null
                            ? "Add some with 'tidemark load', and run again."
                            : "'tidemark status " + upstream.name() + "' says why.");
        }
    }

    /** Whether the leading source has passed the end of a pending window, so that the slowest is why that waits. */
    private boolean couldPublish() {
        if (report.pipeline().windowing().isEmpty() || run.isPruned() || !Access.mayRead(transaction, run.pipeline())) {
            return true;
        }
        long leading = report.figures().sources().stream()
                .mapToLong(SourceStatus::mark)
                .max()
                .orElse(Micros.BEGINNING);
        return StatusQueries.hasPendingBy(transaction, new RunView(run, report.version()), leading);
    }

    private void lookups() {
        report.pipeline()
                .offsetLookup()
                .map(offsets -> offsets.lookup().dimension())
                .filter(clocks ->
                        report.rows() > 0 && report.totals().of(clocks).rows() == 0)
                .ifPresent(clocks -> add(
                        Concern.Kind.LOOKUPS_MISSED,
                        "In run " + run.id() + ", no row found a clock offset, because " + clocks.name() + " is empty.",
                        "Load it. 'tidemark tune " + run.pipeline() + " --clocks --csv' writes its rows."));
        for (LookupMisses misses : LookupMisses.of(report)) {
            if (misses.isMost()) {
                add(
                        Concern.Kind.LOOKUPS_MISSED,
                        "In run " + run.id() + ", " + misses.describe(),
                        "Check that " + misses.lookup().dimension().name()
                                + " is loaded, and that its keys and times fit the rows'.");
            }
        }
    }

    /** Only the kind is named, because the role may not be allowed to read the upstream. */
    private void upstream() {
        Integer read = run.upstreamRunId();
        if (read != null) {
            RunReport theirs = RunReports.read(transaction, new Runs(transaction).get(read));
            Health health = new Health(of(transaction, theirs));
            if (health.isUnhealthy()) {
                concerns.add(new Concern(
                        Concern.Kind.UPSTREAM_UNHEALTHY,
                        read,
                        "It read run " + read + " of " + theirs.run().pipeline() + ", whose state is '" + health.label()
                                + "'.",
                        "'tidemark status " + theirs.run().pipeline() + "' says more."));
            }
        }
    }

    /** Says which rows a partial run saw. */
    public static String partOf(Run run) {
        return run.cut().until() == Micros.FOREVER
                ? "Run " + run.id() + " is partial: it replayed only the rows that an earlier run saw (--cut)."
                : "Run " + run.id() + " is partial: it replayed only the rows that had arrived by "
                        + Micros.toInstant(run.cut().until()) + " (--until).";
    }

    public static Concern killed(Run run) {
        return new Concern(
                Concern.Kind.KILLED,
                run.id(),
                "Run " + run.id()
                        + " did not end, and its process is gone or has lost its connection. It was started by "
                        + Words.printable(run.startedBy()) + " at "
                        + run.startedAt().truncatedTo(ChronoUnit.SECONDS) + ".",
                "Find out what stopped it, such as a lack of memory. 'tidemark run " + run.pipeline()
                        + "' resumes its work.");
    }

    public static Concern failed(Run run) {
        return new Concern(
                Concern.Kind.FAILED,
                run.id(),
                "Run " + run.id() + " failed. " + Words.printable(String.valueOf(run.error())),
                "Mend the cause, and then use 'tidemark run " + run.pipeline() + "'.");
    }
}
