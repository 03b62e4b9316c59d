package dev.tidemark.rehearsal;

import dev.tidemark.definition.PipelineTest;
import dev.tidemark.model.QueryResult;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one test went.
 *
 * @param error why it could not be run; null if it could
 */
public record TestResult(
        PipelineTest test,
        Duration took,
        List<Difference> differences,
        @Nullable String error) {
    /** The rows that a view lacks, and those that it should not have. */
    public record Difference(String view, QueryResult missing, QueryResult surplus) {}

    public boolean passed() {
        return error == null && differences.isEmpty();
    }
}
