package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.app.Application;
import dev.tidemark.app.Rerun;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.Divergence;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.json.RowJson;
import dev.tidemark.json.RunJson;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.run.Engine;
import dev.tidemark.run.RunResources;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Replay a run's definition and cut from the start, as a new run, and compare fingerprints.",
        footer = "  tidemark rerun 12")
final class RerunCommand extends BaseCommand {
    @Parameters(paramLabel = "RUN", description = "The run to repeat: its id, a label, current or previous.")
    private String reference = "";

    @Option(names = "--pipeline", paramLabel = "NAME", description = "Whose current or previous run is meant.")
    private @Nullable String pipeline;

    @Mixin
    private ThreadsOption threads = new ThreadsOption();

    @Mixin
    private EngineOptions engineOptions = new EngineOptions();

    @Override
    public Integer call() {
        RunResources resources = threads.resources();
        try (Application app = warnedOfEncoding(open());
                Engine engine = engineOptions.start(resources, main().terminal())) {
            Rerun rerun = new Rerun(app, engine, resources, progress());
            Rerun.Result result = rerun.rerun(new RunReference(reference, pipeline));
            List<Map<String, @Nullable Object>> json = new ArrayList<>();
            List<String> lines = new ArrayList<>();
            for (Rerun.Result each : result.chain()) {
                Divergence divergence = rerun.divergence(each);
                json.add(json(each, divergence));
                lines.addAll(lines(each.original(), each.rerun().run(), each.hasSameFingerprint(), divergence));
            }
            Map<String, @Nullable Object> own = json.remove(json.size() - 1);
            own.put("upstream", json);
            print(() -> own, () -> lines);
            return result.reproduced() ? Exit.SUCCESS : Exit.DIFFERENCE;
        }
    }

    private static Map<String, @Nullable Object> json(Rerun.Result result, Divergence divergence) {
        Map<String, @Nullable Object> json = RunJson.of(result.rerun());
        json.putAll(Json.object(
                "original_fingerprint", result.original().fingerprint(), "reproduced", result.reproduced()));
        json.putAll(json(divergence));
        return json;
    }

    private static Map<String, @Nullable Object> json(Divergence divergence) {
        return Json.object(
                "first_difference",
                divergence.relation() == null
                        ? null
                        : Json.object(
                                "relation", divergence.relation(),
                                "original_row", RowJson.of(divergence.originalRow()),
                                "rerun_row", RowJson.of(divergence.rerunRow())),
                "erasure_ids",
                divergence.erasures().stream().map(Erasure::id).toList(),
                "changed_inputs",
                divergence.changedInputs(),
                "changed_functions",
                divergence.changedFunctions(),
                "changed_versions",
                divergence.versions().stream()
                        .map(software -> Json.object(
                                "name", software.name(), "original", software.original(), "rerun", software.rerun()))
                        .toList());
    }

    private static List<String> lines(Run original, Run again, boolean same, Divergence divergence) {
        String what = " run " + original.id() + " of " + again.pipeline() + ": ";
        List<String> lines = new ArrayList<>();
        lines.add("Run " + again.id()
                + (same
                        ? " reproduces" + what + "both have the fingerprint " + again.fingerprint() + "."
                        : " does NOT reproduce" + what + "its fingerprint is " + again.fingerprint() + ", not "
                                + original.fingerprint() + "."));
        divergence
                .erasures()
                .forEach(erasure -> lines.add("Erasure " + erasure.id() + " came between, at "
                        + erasure.erasedAt().truncatedTo(ChronoUnit.SECONDS) + ". It erased from rows that run "
                        + original.id() + " had read, and did not rebuild that run, which was pruned."));
        if (divergence.relation() != null) {
            lines.add("The first difference is in tm_" + again.pipeline() + "." + divergence.relation()
                    + (original.isPruned() ? ". Run " + original.id() + " was pruned, so no row can be named." : "."));
        }
        Stream.ofNullable(divergence.originalRow())
                .forEach(row -> lines.add("  only in run " + original.id() + ": " + QueryResults.line(row, List.of())));
        Stream.ofNullable(divergence.rerunRow())
                .forEach(row -> lines.add("  only in run " + again.id() + ": " + QueryResults.line(row, List.of())));
        divergence
                .changedInputs()
                .forEach(input -> lines.add("tidemark_in." + input + " no longer holds what run " + original.id()
                        + " read: it has been edited."));
        Set<String> called = requireNonNull(again.functions()).hashes().keySet();
        if (!same && original.functions() == null && !called.isEmpty()) {
            lines.add("Run " + original.id()
                    + " is too old to have recorded its functions. Check whether one was replaced: "
                    + Words.printable(String.join(", ", called)) + ".");
        }
        if (!divergence.changedFunctions().isEmpty()) {
            lines.add(
                    "Since run " + original.id() + ", " + UserFunctions.describe(divergence.changedFunctions()) + ".");
        }
        divergence
                .versions()
                .forEach(software -> lines.add("The version of " + software.name() + " differs: " + software.original()
                        + " then, " + software.rerun() + " now."));
        return lines;
    }
}
