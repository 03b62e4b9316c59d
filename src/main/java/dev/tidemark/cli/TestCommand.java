package dev.tidemark.cli;

import dev.tidemark.app.RunTests;
import dev.tidemark.json.Json;
import dev.tidemark.json.RowJson;
import dev.tidemark.rehearsal.TestResult;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Run a definition's tests in a throwaway database. Exits with 1 if any fails.",
        footer = {"  tidemark test", "  tidemark test pipelines/tidemark.yaml --junit report.xml"})
final class TestCommand extends BaseCommand {
    @Parameters(paramLabel = "FILE", arity = "0..1", description = "The definition (default: ./tidemark.yaml).")
    private Path file = Path.of("tidemark.yaml");

    @Option(names = "--only", paramLabel = "NAME", description = "Run only this test. Repeat it for several.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--junit", paramLabel = "FILE", description = "Also write a report in JUnit's XML.")
    private @Nullable Path junit;

    @Option(
            names = "--setup",
            paramLabel = "FILE",
            description = "SQL to run first, which makes the functions and tables that the definition uses.")
    private @Nullable Path setup;

    @Override
    public Integer call() {
        try (RunTests tests = new RunTests(setup)) {
            List<TestResult> results = tests.run(file, names, this::show);
            print(() -> results.stream().map(TestCommand::json).toList(), () -> List.of(TestSummary.total(results)));
            if (junit != null) {
                OutputFile.write(junit, partial -> JunitReport.write(partial, file.toString(), results));
            }
            if (TestSummary.count(results, "error") > 0) {
                return Exit.BAD_INPUT;
            }
            return results.stream().allMatch(TestResult::passed) ? Exit.SUCCESS : Exit.DIFFERENCE;
        }
    }

    private void show(TestResult result) {
        if (!main().json()) {
            TestSummary.lines(result).forEach(out()::println);
            out().flush();
        }
    }

    private static Object json(TestResult result) {
        return Json.object(
                "name",
                result.test().name(),
                "status",
                TestSummary.status(result),
                "error",
                result.error(),
                "differences",
                result.differences().stream()
                        .map(difference -> Json.object(
                                "view",
                                difference.view(),
                                "missing_count",
                                difference.missing().count(),
                                "missing",
                                RowJson.of(difference.missing()),
                                "surplus_count",
                                difference.surplus().count(),
                                "surplus",
                                RowJson.of(difference.surplus())))
                        .toList());
    }
}
