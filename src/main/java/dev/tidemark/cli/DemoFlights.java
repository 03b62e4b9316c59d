package dev.tidemark.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.Loader;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Relation;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunRequest;
import dev.tidemark.run.RunResources;
import dev.tidemark.run.Runner;
import dev.tidemark.store.Database;
import dev.tidemark.store.expression.ExpressionCompiler;
import dev.tidemark.store.schema.Applier;
import dev.tidemark.yaml.DefinitionReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** A week of real flights for the pages to show. It is loaded in two parts, with a run after each. */
final class DemoFlights implements Runner.Listener {
    private final Database database;
    private final PrintWriter out;

    DemoFlights(Database database, PrintWriter out) {
        this.database = database;
        this.out = out;
    }

    void replay() throws IOException {
        try (InputStream yaml = resource("tidemark.yaml")) {
            String source = new String(yaml.readAllBytes(), UTF_8);
            source.lines().takeWhile(line -> line.startsWith("# ")).forEach(line -> out.println(line.substring(2)));
            Applier.apply(
                    database, DefinitionReader.read("tidemark.yaml", source, new ExpressionCompiler(() -> database)));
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
                new Loader(database, rows).load(input, List.of("-"));
            }
        }
        new Runner(database, RunResources.standard(), Progress.SILENT)
                .run(new RunRequest(List.of(), false, false), this);
    }

    private static InputStream resource(String name) {
        return requireNonNull(DemoFlights.class.getResourceAsStream("/dev/tidemark/demo/flights/" + name));
    }

    @Override
    public void completed(RunReport report) {
        out.println("  run " + report.run().id() + " of " + report.run().pipeline() + ": "
                + Words.count(report.rows(), "flight") + ", "
                + Words.count(report.totals().of(Relation.WINDOWS).rows(), "window") + ", "
                + Words.count(report.totals().of(Relation.CORRECTIONS).rows(), "correction"));
    }

    @Override
    public void failed(String pipeline, TidemarkException failure) {
        throw failure;
    }
}
