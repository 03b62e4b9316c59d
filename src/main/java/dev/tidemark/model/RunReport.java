package dev.tidemark.model;

import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of a run. One that did not come to its end has no figures.
 *
 * @param restated what its last promotion restated; null if it had none, or none that took the place of any windows
 */
public record RunReport(
        Run run,
        PipelineVersion version,
        RunFigures figures,
        List<CheckResult> checks,
        @Nullable Restated restated) {
    public Pipeline pipeline() {
        return version.pipeline();
    }

    public Totals totals() {
        return figures.totals();
    }

    /** The count of rows with each outcome. */
    public Map<Outcome, Long> outcomes() {
        Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
        Stream.of(Outcome.values())
                .forEach(outcome -> counts.put(outcome, totals().of(outcome).rows()));
        return counts;
    }

    public long rows() {
        return totals().of(Relation.TRACE).rows();
    }

    /** The count of source events. It differs from {@link #rows} only where the pipeline reads another. */
    public long indexes() {
        return totals().indexes();
    }

    /** The count of arrival indexes that can have rows. An upstream also gives rows at the end of the input. */
    public long arrivalsShown() {
        return indexes() + (pipeline().upstream() == null ? 0 : 1);
    }
}
