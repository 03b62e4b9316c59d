package dev.tidemark.run;

import dev.tidemark.definition.Pipeline;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.PipelineVersion;
import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.catalog.RunFigures;
import dev.tidemark.store.check.CheckResult;
import dev.tidemark.store.result.Relation;
import dev.tidemark.store.result.Totals;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** All that is known of a run. One that did not come to its end has no figures. */
public record RunReport(Run run, PipelineVersion version, RunFigures figures, List<CheckResult> checks) {
    public static RunReport read(Transaction transaction, Run run, PipelineVersion version) {
        return new RunReport(
                run, version, RunFigures.read(transaction, run.id()), CheckResult.of(transaction, run.id()));
    }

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
}
