package dev.tidemark.cli;

import dev.tidemark.definition.Words;
import dev.tidemark.model.QueryResult;
import dev.tidemark.rehearsal.TestResult;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Test results in words. */
final class TestSummary {
    private TestSummary() {}

    static String status(TestResult result) {
        return result.passed() ? "passed" : result.error() == null ? "failed" : "error";
    }

    static List<String> lines(TestResult result) {
        String heading = "%-6s  %s%s"
                .formatted(
                        status(result),
                        Words.printable(result.test().name()),
                        result.passed() ? "" : " (" + result.test().place() + ")");
        return Stream.concat(Stream.of(heading), details(result).stream().map(line -> "        " + line))
                .toList();
    }

    static List<String> details(TestResult result) {
        List<String> lines = new ArrayList<>();
        for (TestResult.Difference difference : result.differences()) {
            lines.add(
                    difference.view() + ": " + Words.count(difference.missing().count(), "row") + " missing, "
                            + Words.number(difference.surplus().count()) + " surplus");
            add(lines, "missing", difference.missing());
            add(lines, "surplus", difference.surplus());
        }
        Stream.ofNullable(result.error())
                .flatMap(String::lines)
                .map(Words::printable)
                .forEach(lines::add);
        return lines;
    }

    private static void add(List<String> lines, String label, QueryResult rows) {
        rows.named().forEach(row -> lines.add("  " + label + "  " + QueryResults.line(row, List.of())));
        if (rows.count() > rows.rows().size()) {
            lines.add("  " + label + "  ... and "
                    + Words.number(rows.count() - rows.rows().size()) + " more");
        }
    }

    static long count(List<TestResult> results, String status) {
        return results.stream().map(TestSummary::status).filter(status::equals).count();
    }

    static String total(List<TestResult> results) {
        long errors = count(results, "error");
        return Words.count(results.size(), "test") + ": " + count(results, "passed") + " passed, "
                + count(results, "failed") + " failed" + (errors == 0 ? "." : ", " + errors + " could not be run.");
    }
}
