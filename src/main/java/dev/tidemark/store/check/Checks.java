package dev.tidemark.store.check;

import static dev.tidemark.store.generated.Tables.PIPELINES;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Check;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.CheckResult;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.expression.SqlText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Evaluates a pipeline's checks, inside the transaction that is about to show a run. */
public final class Checks {
    private Checks() {}

    /**
     * Evaluates and stores them. Each sees the run as if it were current, can change nothing, and leaves no trace. A
     * check that cannot be evaluated has failed.
     */
    public static List<CheckResult> evaluate(Transaction transaction, Pipeline pipeline, int runId, Totals totals) {
        List<CheckResult> results = new ArrayList<>();
        for (Check check : pipeline.runPolicy().checks()) {
            transaction.execute("savepoint before_check");
            transaction
                    .sql()
                    .update(PIPELINES)
                    .set(PIPELINES.CURRENT_RUN_ID, runId)
                    .where(PIPELINES.NAME.eq(pipeline.name()))
                    .execute();
            transaction.execute("set local transaction_read_only = on");
            Finding finding;
            try {
                finding = new CheckMeasures(transaction, pipeline, runId, totals, check).measure();
            } catch (TidemarkException failure) {
                if (!Failures.isStatementsFault(failure)) {
                    throw failure;
                }
                finding = new Finding(false, null, null, "it could not be evaluated: " + Failures.message(failure));
            }
            transaction.execute("rollback to before_check; release before_check");
            CheckResult result = result(check, finding);
            RunReports.store(transaction, runId, result);
            results.add(result);
        }
        return results;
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

    /** Refuses a pipeline's queries if PostgreSQL cannot plan them. Its views must exist by now. */
    public static void validate(Transaction transaction, Pipeline pipeline) {
        for (Check check : pipeline.runPolicy().checks()) {
            try {
                if (check.kind() == Check.Kind.SQL) {
                    transaction.execute("explain select from ("
                            + new SqlText(check.subject().query()) + ") as _row");
                }
            } catch (TidemarkException failure) {
                boolean malformed = failure.kind() == TidemarkException.Kind.INPUT;
                if (!malformed && !Failures.state(failure).matches("(0A|22|3F|42).*")) {
                    throw failure;
                }
                throw TidemarkException.input(
                        "The query of the check " + pipeline.name() + "." + check.name()
                                + (malformed ? " " : " is wrong: ") + Failures.message(failure)
                                + " Nothing was changed.",
                        failure);
            }
        }
    }
}
