package dev.tidemark.run.check;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Check;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Run;
import dev.tidemark.model.Totals;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.Restatements;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.RunSpec;
import dev.tidemark.store.check.CheckQueries;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Evaluates a pipeline's checks, inside the transaction that is about to show a run. */
public final class Checks {
    private Checks() {}

    /**
     * Evaluates the checks and stores their results. Each check sees the run as if it were current, and its queries
     * have no lasting effect. A check that cannot be evaluated counts as failed.
     */
    public static List<CheckResult> evaluate(Transaction transaction, RunSpec spec, Run run, Totals totals) {
        PipelineVersion version = spec.version();
        List<CheckResult> results = new ArrayList<>();
        for (Check check : version.pipeline().runPolicy().checks()) {
            CheckQueries queries = new CheckQueries(transaction, version, run.id(), check);
            Optional<Restatements> restatements = check.kind() == Check.Kind.RESTATED && spec.promote()
                    ? Restatements.ofPromoting(transaction, run)
                    : Optional.empty();
            Finding finding = check.kind() == Check.Kind.RESTATED && !spec.promote()
                    ? Finding.NOT_COMPARED
                    : queries.asIfCurrent(() -> judge(new Judge(check, queries, totals, restatements)));
            CheckResult result = result(check, finding);
            RunReports.store(transaction, run.id(), result);
            results.add(result);
        }
        return results;
    }

    private static Finding judge(Judge judge) {
        try {
            return judge.judge();
        } catch (TidemarkException failure) {
            if (!Failures.isStatementsFault(failure)) {
                throw failure;
            }
            return new Finding(
                    /* passed= */ false, null, null, "it could not be evaluated: " + Failures.message(failure));
        }
    }

    private static CheckResult result(Check check, Finding finding) {
        Instant end = finding.spanEnd();
        String where = end == null ? "" : "in the " + Micros.formatDuration(check.over()) + " up to " + end + ", ";
        return new CheckResult(
                check.name(),
                Words.of(check.kind()),
                check.blocks(),
                finding.passed(),
                finding.value(),
                check.bound(),
                end == null ? null : Micros.toInstant(Micros.of(end) - check.over()),
                end,
                where + finding.words());
    }
}
