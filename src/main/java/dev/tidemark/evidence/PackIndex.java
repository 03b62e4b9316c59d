package dev.tidemark.evidence;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Cut;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Plan;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The file {@code pack.json}, which says what to replay and what that must give. Every key is written out here, so that
 * renaming something in Java cannot change the format.
 *
 * @param runs in the order in which they ran, and so each after its upstream
 * @param functions the signatures of the user's functions, in the order of their files
 */
public record PackIndex(List<PackedRun> runs, List<Comparison> comparisons, List<String> functions) {
    static final String PATH = "pack.json";
    private static final int FORMAT = 1;

    /**
     * A run, as far as it takes to repeat it.
     *
     * @param definition the number of its definition's file, from 1
     * @param rules the edition of the replay's rules that it followed
     * @param inputs the count and hash of the rows that it read of each input
     */
    public record PackedRun(
            int id,
            String pipeline,
            int definition,
            int rules,
            Cut cut,
            boolean finish,
            @Nullable Integer upstreamId,
            String fingerprint,
            SortedMap<String, String> inputs,
            Run.Software versions) {
        static PackedRun of(RunReport report, int definition) {
            Run run = report.run();
            return new PackedRun(
                    run.id(),
                    run.pipeline(),
                    definition,
                    report.pipeline().plan().rulesVersion(),
                    run.cut(),
                    run.finish(),
                    run.upstreamRunId(),
                    requireNonNull(run.fingerprint()),
                    inputsOf(report),
                    run.versions());
        }

        static SortedMap<String, String> inputsOf(RunReport report) {
            SortedMap<String, String> inputs = new TreeMap<>();
            report.pipeline()
                    .inputs()
                    .forEach(input ->
                            inputs.put(input.name(), report.totals().of(input).toString()));
            return inputs;
        }

        @Override
        public String toString() {
            return "run " + id + " of " + pipeline;
        }
    }

    /** Two runs whose diff the pack has. Runs of version 0.1 could not always name the lookup behind a difference. */
    public record Comparison(int oldId, int newId, boolean namesLookups) {}

    String toJson() {
        ObjectNode json = JsonMapper.shared().createObjectNode().put("format", FORMAT);
        ArrayNode listed = json.putArray("runs");
        runs.forEach(run -> write(run, listed.addObject()));
        ArrayNode compared = json.putArray("comparisons");
        comparisons.forEach(pair -> compared.addObject()
                .put("old_run_id", pair.oldId())
                .put("new_run_id", pair.newId())
                .put("names_lookups", pair.namesLookups()));
        functions.forEach(json.putArray("functions")::add);
        return json.toPrettyString().replace("\r\n", "\n") + "\n";
    }

    private static void write(PackedRun run, ObjectNode json) {
        long until = run.cut().until();
        json.put("run_id", run.id())
                .put("pipeline", run.pipeline())
                .put("definition", run.definition())
                .put("rules", run.rules())
                .put("cut_id", run.cut().id())
                .put(
                        "until",
                        until == Micros.FOREVER ? null : Micros.toInstant(until).toString())
                .put("finish", run.finish())
                .put("upstream_run_id", run.upstreamId())
                .put("fingerprint", run.fingerprint());
        run.inputs().forEach(json.putObject("inputs")::put);
        json.putObject("versions")
                .put("tidemark", run.versions().tidemark())
                .put("postgres", run.versions().postgres())
                .put("tzdata", run.versions().tzdata());
    }

    /** Refuses an index that is malformed, or that a newer release wrote. */
    static PackIndex read(String text) {
        try {
            JsonNode json = JsonMapper.shared().readTree(text);
            if (json.required("format").asInt() > FORMAT
                    || json.required("runs")
                            .valueStream()
                            .anyMatch(run -> run.path("rules").asInt() > Plan.CURRENT_RULES)) {
                throw TidemarkException.system("A newer Tidemark wrote this pack. Upgrade Tidemark to verify it.");
            }
            PackIndex index = new PackIndex(
                    json.required("runs").valueStream().map(PackIndex::run).toList(),
                    json.required("comparisons")
                            .valueStream()
                            .map(pair -> new Comparison(
                                    pair.required("old_run_id").asInt(),
                                    pair.required("new_run_id").asInt(),
                                    pair.required("names_lookups").asBoolean()))
                            .toList(),
                    json.required("functions")
                            .valueStream()
                            .map(JsonNode::asString)
                            .toList());
            index.requireKnownRuns();
            return index;
        } catch (JacksonException | DateTimeException | ArithmeticException malformed) {
            throw malformed(String.valueOf(malformed.getMessage())
                    .lines()
                    .findFirst()
                    .orElse("")
                    .replaceAll(" of `?\\w+Node`?", ""));
        }
    }

    private static PackedRun run(JsonNode json) {
        SortedMap<String, String> inputs = new TreeMap<>();
        json.required("inputs").forEachEntry((input, total) -> inputs.put(input, total.asString()));
        JsonNode until = json.required("until");
        JsonNode upstream = json.required("upstream_run_id");
        JsonNode versions = json.required("versions");
        return new PackedRun(
                json.required("run_id").asInt(),
                json.required("pipeline").asString(),
                json.required("definition").asInt(),
                json.required("rules").asInt(),
                new Cut(
                        json.required("cut_id").asLong(),
                        until.isNull() ? Micros.FOREVER : Micros.of(Instant.parse(until.asString()))),
                json.required("finish").asBoolean(),
                upstream.isNull() ? null : upstream.asInt(),
                json.required("fingerprint").asString(),
                inputs,
                new Run.Software(
                        versions.required("tidemark").asString(),
                        versions.required("postgres").asString(),
                        versions.required("tzdata").asString()));
    }

    private void requireKnownRuns() {
        Set<Integer> known = new HashSet<>();
        for (PackedRun run : runs) {
            if ((run.upstreamId() != null && !known.contains(run.upstreamId())) || !known.add(run.id())) {
                throw malformed(run + " is listed twice, or before the run that it read");
            }
        }
        if (known.isEmpty()
                || !comparisons.stream()
                        .allMatch(pair -> known.contains(pair.oldId()) && known.contains(pair.newId()))) {
            throw malformed("it lacks a run");
        }
    }

    static TidemarkException malformed(String why) {
        return TidemarkException.input(PATH + " is malformed: " + Words.printable(why) + ".");
    }
}
