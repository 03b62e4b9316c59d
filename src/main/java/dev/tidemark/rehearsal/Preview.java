package dev.tidemark.rehearsal;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.audit.Diff;
import dev.tidemark.model.Backlog;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Relation;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What applying a definition and running it would change.
 *
 * @param changes a line for each change to the definition
 * @param pipelines those that were replayed
 * @param leftOut the inputs' rows that were added or voided since the runs whose cuts were replayed
 */
public record Preview(List<String> changes, List<String> warnings, List<Replayed> pipelines, List<Backlog> leftOut) {
    /**
     * One pipeline under the new definition.
     *
     * @param diff against its current run; null if it has none
     * @param blockedUpstream the nearest upstream that a check would block, so that this pipeline would not run
     * @param assumesFinish whether it was replayed as by {@code run --finish}, because the run whose cut it took was
     */
    public record Replayed(
            RunReport report,
            @Nullable Diff diff,
            List<Figure> totals,
            @Nullable String blockedUpstream,
            boolean assumesFinish) {
        public String name() {
            return report.run().pipeline();
        }

        /** The views whose rows would not be those of the current run. A diff compares only one of them. */
        public List<String> changedViews() {
            return report.pipeline().plan().relations().keySet().stream()
                    .filter(relation -> diff != null
                            && relation.isHashed()
                            && !report.totals()
                                    .of(relation)
                                    .toString()
                                    .equals(diff.before().totals().of(relation).toString()))
                    .map(Relation::toString)
                    .toList();
        }

        public boolean changesFigures() {
            return (diff != null && !diff.isEqual()) || totals.stream().anyMatch(Figure::changes);
        }
    }

    /** A total. It is null on the side that has no such figure. */
    public record Figure(
            String name,
            @Nullable BigDecimal before,
            @Nullable BigDecimal after) {
        public BigDecimal change() {
            return requireNonNullElse(after, BigDecimal.ZERO).subtract(requireNonNullElse(before, BigDecimal.ZERO));
        }

        public boolean changes() {
            return change().signum() != 0;
        }
    }

    public boolean changesFigures() {
        return pipelines.stream().anyMatch(Replayed::changesFigures);
    }
}
