package dev.tidemark.definition;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * One of a definition's tests: some rows for the inputs, and the results that they must give.
 *
 * @param place the file and line where it is declared
 * @param given in the order in which they arrive
 * @param finish whether the input is declared complete
 */
public record PipelineTest(String name, String place, List<Given> given, boolean finish, List<Expected> expected) {
    /** The name under which a test can expect the results of a pipeline's checks, as if they were one of its views. */
    public static final String CHECKS = "checks";

    /** Rows that a test has. */
    public sealed interface Rows {}

    /** The rows of a file. */
    public record InFile(Path file) implements Rows {}

    /** Rows that are written out, each as texts by column. A column that a row lacks is NULL. A list or a map is JSON. */
    public record Inline(List<String> columns, List<Map<String, String>> rows) implements Rows {}

    /** Rows for an input. */
    public record Given(String input, Rows rows) {}

    /** All the rows that one view must have. */
    public record Expected(String pipeline, String view, Rows rows) {
        @Override
        public String toString() {
            return pipeline + "." + view;
        }
    }
}
