package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.LabelRun;
import dev.tidemark.json.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Name runs, one of each pipeline, which also keeps them from being pruned. A label works wherever a run's id does.",
        customSynopsis = {"tidemark label [OPTIONS] RUN... NAME", "   or: tidemark label [OPTIONS] --remove NAME"},
        footer = {
            "  tidemark label 12 q1-close",
            "  tidemark label current q1-close",
            "  tidemark label --remove q1-close"
        })
final class LabelCommand extends BaseCommand {
    @Parameters(
            arity = "1..*",
            paramLabel = "RUN... NAME",
            hideParamSyntax = true,
            description = "Runs, each an id, a label, current or previous; and then the label.")
    private List<String> words = new ArrayList<>();

    @Option(
            names = "--pipeline",
            paramLabel = "NAME",
            description = "Whose run is meant (default: every pipeline's). Repeat it for several.")
    private List<String> pipelines = new ArrayList<>();

    @Option(names = "--remove", description = "Take the label off.")
    private boolean remove;

    @Override
    public Integer call() {
        if (remove != (words.size() == 1)) {
            throw TidemarkException.input("Say 'tidemark label RUN NAME', or 'tidemark label --remove NAME'.");
        }
        String label = words.get(words.size() - 1);
        try (Application app = open()) {
            List<Integer> ids = remove
                    ? new LabelRun(app).remove(label, pipelines)
                    : new LabelRun(app).add(words.subList(0, words.size() - 1), pipelines, label);
            print(
                    () -> Json.object("run_id", ids.get(0), "label", label, "removed", remove, "run_ids", ids),
                    () -> ids.stream()
                            .map(id -> "Run " + id + (remove ? " no longer has" : " is pinned with") + " the label "
                                    + label + ".")
                            .toList());
            return Exit.SUCCESS;
        }
    }
}
