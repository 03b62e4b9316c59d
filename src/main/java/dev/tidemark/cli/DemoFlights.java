package dev.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.app.Application;
import dev.tidemark.app.ApplyDefinition;
import dev.tidemark.app.LoadFiles;
import dev.tidemark.app.RunPipelines;
import dev.tidemark.definition.Words;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Relation;
import dev.tidemark.run.RunRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** A week of real flights for the pages to show. It is loaded in two parts, with a run after each. */
final class DemoFlights {
    private final Application app;
    private final PrintWriter out;

    DemoFlights(Application app, PrintWriter out) {
        this.app = app;
        this.out = out;
    }

    void replay() throws IOException {
        try (InputStream yaml = resource("tidemark.yaml")) {
            String source = new String(yaml.readAllBytes(), UTF_8);
            source.lines().takeWhile(line -> line.startsWith("# ")).forEach(line -> out.println(line.substring(2)));
            new ApplyDefinition(() -> app, warning -> {}).apply("tidemark.yaml", source);
        }
        replay(1, "Up to Friday afternoon, with the weather reports some hours behind:");
        replay(2, "The whole week:");
        out.println();
    }

    private void replay(int part, String heading) throws IOException {
        out.println();
        out.println(heading);
        out.flush();
        for (String input : List.of("weather", "departures")) {
            try (InputStream rows = new GZIPInputStream(resource(input + "-" + part + ".csv.gz"))) {
                new LoadFiles(app).load(input, rows);
            }
        }
        new RunPipelines(app).run(RunRequest.of(List.of())).forEach(this::describe);
    }

    private static InputStream resource(String name) {
        return requireNonNull(DemoFlights.class.getResourceAsStream("/dev/tidemark/demo/flights/" + name));
    }

    private void describe(RunReport report) {
        out.println("  run " + report.run().id() + " of " + report.run().pipeline() + ": "
                + Words.count(report.rows(), "flight") + ", "
                + Words.count(report.totals().of(Relation.WINDOWS).rows(), "window") + ", "
                + Words.count(report.totals().of(Relation.CORRECTIONS).rows(), "correction"));
    }
}
