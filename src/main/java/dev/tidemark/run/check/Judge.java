package dev.tidemark.run.check;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Check;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.Totals;
import dev.tidemark.plan.Relation;
import dev.tidemark.row.Values;
import dev.tidemark.store.audit.Restatements;
import dev.tidemark.store.check.CheckQueries;
import dev.tidemark.store.check.CheckQueries.Tally;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** Evaluates one check: takes its measurement, compares that with the check's bound, and describes the result. */
record Judge(Check check, CheckQueries queries, Totals totals, Optional<Restatements> restatements) {
    Finding judge() {
        return switch (check.kind()) {
            case LATE -> atMost(outcomes(Outcome.LATE, Outcome.BACKFILLED), "are late");
            case DUPLICATE -> atMost(outcomes(Outcome.DUPLICATE), "are duplicates");
            case CANCELLED -> atMost(outcomes(Outcome.CANCELLED), "are cancelled");
            case INVALID -> atMost(outcomes(Outcome.INVALID), "are invalid");
            case DROPPED ->
                atMost(
                        outcomes(Outcome.LATE, Outcome.DUPLICATE, Outcome.MISSING, Outcome.INVALID, Outcome.FUTURE),
                        "are left out");
            case MISSING -> atMost(queries.missedLookups(), "miss a lookup");
            case LAG -> queries.lag().map(this::lag).orElse(Finding.NOTHING_TO_JUDGE);
            case COMPLETENESS -> completeness();
            case OUTLIERS -> atMost(queries.outliers(), "are outliers in " + subject());
            case DRIFT -> queries.drift().map(this::drift).orElse(Finding.NOTHING_TO_COMPARE);
            case AGREEMENT -> atMost(queries.disagreements(), "disagree");
            case RESTATED -> restatements.map(this::restated).orElse(Finding.NOTHING_TO_RESTATE);
            case SQL -> noRows(queries.ownQuery());
        };
    }

    /**
     * Counts the rows that have these outcomes. The totals already have the counts for the whole run, so only a check
     * with {@code over} needs a query.
     */
    private Optional<Tally> outcomes(Outcome... bad) {
        if (check.slides()) {
            return queries.outcomes(bad);
        }
        long count =
                Stream.of(bad).mapToLong(outcome -> totals.of(outcome).rows()).sum();
        return Optional.of(new Tally(totals.of(Relation.TRACE).rows(), count, null))
                .filter(tally -> tally.rows() >= check.minRows());
    }

    private Finding lag(CheckQueries.Lag lag) {
        String words = "the 99th percentile of arrival lag is " + duration(lag.seconds()) + "; at most "
                + duration(check.bound()) + " passes";
        return new Finding(lag.seconds().compareTo(check.bound()) <= 0, lag.seconds(), lag.spanEnd(), words);
    }

    private Finding completeness() {
        return check.subject().columns().stream()
                .flatMap(column -> queries.nulls(column).stream().map(tally -> completeness(column, tally)))
                .min(Comparator.comparing(Finding::passed).thenComparing(finding -> requireNonNull(finding.value())))
                .orElse(Finding.NOTHING_TO_JUDGE);
    }

    private Finding completeness(Column column, Tally tally) {
        long present = tally.rows() - tally.bad();
        String words = describe(present, tally, "have a value in " + column.name()) + "; at least "
                + Finding.percent(check.bound()) + " passes";
        return new Finding(compareWithBound(present, tally) >= 0, share(present, tally), tally.spanEnd(), words);
    }

    private Finding drift(CheckQueries.Drift drift) {
        BigDecimal change = drift.change();
        String words = "the mean of " + subject() + " went from " + Values.text(Type.DECIMAL, drift.before()) + " to "
                + Values.text(Type.DECIMAL, drift.now()) + "; a change of at most " + Finding.percent(check.bound())
                + " passes";
        return new Finding(change != null && change.compareTo(check.bound()) <= 0, change, drift.spanEnd(), words);
    }

    private Finding restated(Restatements found) {
        boolean isCount = check.subject().columns().isEmpty();
        boolean onlyClosed = check.subject().onlyClosed();
        Restatements.Extent extent = found.extent(isCount ? null : subject(), onlyClosed);
        BigDecimal value = isCount ? BigDecimal.valueOf(extent.windows()) : extent.change();
        String words = "it restates " + Words.count(extent.windows(), onlyClosed ? "closed or booked window" : "window")
                + " of run " + extent.previousRunId()
                + (isCount ? "" : ", and moves " + subject() + " by " + Values.text(Type.DECIMAL, value) + " in all")
                + "; at most " + check.bound().toPlainString() + " passes";
        return new Finding(value.compareTo(check.bound()) <= 0, value, null, words);
    }

    private static Finding noRows(CheckQueries.Returned returned) {
        String words = "the query returned " + Words.count(returned.rows(), "row")
                + (returned.rows() == 0 ? "" : ", such as " + returned.example());
        return new Finding(returned.rows() == 0, BigDecimal.valueOf(returned.rows()), null, words);
    }

    private Finding atMost(Optional<Tally> worst, String words) {
        return worst.map(tally -> new Finding(
                        compareWithBound(tally.bad(), tally) <= 0,
                        share(tally.bad(), tally),
                        tally.spanEnd(),
                        describe(tally.bad(), tally, words) + "; at most " + Finding.percent(check.bound())
                                + " passes"))
                .orElse(Finding.NOTHING_TO_JUDGE);
    }

    /** Compares the share {@code part / of.rows()} with the bound. It multiplies instead, to avoid rounding. */
    private int compareWithBound(long part, Tally of) {
        return BigDecimal.valueOf(part).compareTo(check.bound().multiply(BigDecimal.valueOf(of.rows())));
    }

    private String subject() {
        return check.subject().columns().get(0).name();
    }

    private static BigDecimal share(long part, Tally of) {
        return BigDecimal.valueOf(part).divide(BigDecimal.valueOf(of.rows()), MathContext.DECIMAL64);
    }

    private static String describe(long part, Tally of, String words) {
        return Words.number(part) + " of " + Words.count(of.rows(), "row") + " (" + Finding.percent(share(part, of))
                + ") " + words;
    }

    private static String duration(BigDecimal seconds) {
        return Micros.formatDuration(seconds.movePointRight(6).longValue());
    }
}
