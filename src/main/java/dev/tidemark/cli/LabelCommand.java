package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.LabelRun;
import dev.tidemark.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Name a run, which also keeps it from being pruned. A label works wherever a run's id does.",
        footer = {"  tidemark label 12 q1-close", "  tidemark label --remove q1-close"})
final class LabelCommand extends BaseCommand {
    @Mixin
    private RunArgument target = new RunArgument();

    @Parameters(index = "1", arity = "0..1", paramLabel = "NAME", description = "The label.")
    private @Nullable String name;

    @Option(names = "--remove", description = "Take off the label that is given as RUN.")
    private boolean remove;

    @Override
    public Integer call() {
        if (remove == (name != null)) {
            throw TidemarkException.input("Say 'tidemark label RUN NAME', or 'tidemark label --remove NAME'.");
        }
        String label = name == null ? target.run().name() : name;
        try (Application app = open()) {
            int runId = remove ? new LabelRun(app).remove(label) : new LabelRun(app).add(target.run(), label);
            print(
                    () -> Json.object("run_id", runId, "label", label, "removed", remove),
                    () -> List.of("Run " + runId + (remove ? " no longer has" : " is pinned with") + " the label "
                            + label + "."));
            return Exit.SUCCESS;
        }
    }
}
