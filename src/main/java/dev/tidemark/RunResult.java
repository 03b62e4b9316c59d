package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Words;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** A run that came to its end. */
public final class RunResult {
    private final RunReport report;

    RunResult(RunReport report) {
        this.report = report;
    }

    public int id() {
        return report.run().id();
    }

    public String pipeline() {
        return report.run().pipeline();
    }

    /** Whether the pipeline's views showed this run when it ended. */
    public boolean isCurrent() {
        return report.run().isCurrent();
    }

    /** Whether a check kept it from becoming current. */
    public boolean isBlocked() {
        return report.run().status() == Run.Status.BLOCKED;
    }

    /** Equal for runs with equal results. */
    public String fingerprint() {
        return requireNonNull(report.run().fingerprint());
    }

    /** The count of rows for each outcome, by its name in {@code trace}. */
    public Map<String, Long> outcomes() {
        Map<String, Long> counts = new LinkedHashMap<>();
        report.outcomes().forEach((outcome, count) -> counts.put(Words.of(outcome), count));
        return Collections.unmodifiableMap(counts);
    }

    @Override
    public String toString() {
        return "run " + id() + " of " + pipeline() + ": " + report.run().status() + ", " + fingerprint();
    }
}
