package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.Prune;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Free the results of old runs, never current, labelled or closed ones. 'rerun' can rebuild them.",
        footer = "  tidemark prune --keep 7 --older-than 30d")
final class PruneCommand extends BaseCommand {
    @Parameters(paramLabel = "PIPELINE", description = "The pipelines (default: all, retired ones too).")
    private List<String> pipelines = new ArrayList<>();

    @Option(
            names = "--keep",
            paramLabel = "N",
            description = "How many of each pipeline's newest runs stay (default: 2).")
    private int keep = 2;

    @Option(names = "--older-than", paramLabel = "DURATION", description = "Prune only runs that ended this long ago.")
    private String olderThan = "0s";

    @Option(names = "--dry-run", description = "Say what would be pruned, and change nothing.")
    private boolean dryRun;

    @Override
    public Integer call() {
        long age = Micros.parseDuration(olderThan).orElse(-1);
        if (keep < 0 || age < 0) {
            throw TidemarkException.input(
                    "--keep takes a number from 0 up, and --older-than a duration such as 12h or 30d.");
        }
        List<Prune.Pruned> results = new ArrayList<>();
        int status = Exit.SUCCESS;
        try (Application app = open()) {
            Prune pruner = new Prune(app, keep, age);
            for (String pipeline : pruner.pipelines(pipelines)) {
                try {
                    results.add(dryRun ? pruner.preview(pipeline) : pruner.prune(pipeline));
                } catch (TidemarkException failure) {
                    status = main().report(failure);
                }
            }
        }
        print(
                () -> results.stream()
                        .map(pruned -> Json.object(
                                "pipeline",
                                pruned.pipeline(),
                                "run_ids",
                                pruned.runIds(),
                                "dry_run",
                                dryRun,
                                "rows_freed",
                                dryRun ? null : pruned.rows()))
                        .toList(),
                () -> results.stream().map(this::describe).toList());
        return status;
    }

    private String describe(Prune.Pruned pruned) {
        if (pruned.runIds().isEmpty()) {
            return pruned.pipeline() + ": nothing to prune.";
        }
        String runs = (pruned.runIds().size() == 1 ? "run " : "runs ")
                + pruned.runIds().stream().map(String::valueOf).collect(joining(", "));
        return pruned.pipeline()
                + (dryRun
                        ? ": would prune " + runs
                        : ": pruned " + runs + ", which freed " + Words.count(pruned.rows(), "row"))
                + ".";
    }
}
