package dev.tidemark.store.catalog;

import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Sha256;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * Computes a pipeline version's replay key: a hash of everything in the definition that affects a replay. Versions with
 * equal keys treat every row alike, so one can continue from the other's checkpoints. For example, changing a schedule
 * or a check keeps the key, while changing a window's size does not.
 */
public final class ReplayKey {
    private static final Pattern NO_EFFECT_ON_REPLAY = Pattern.compile(
            "\\w+\\.(finish|webhook(\\.env)?|(checks|schedule|capture|file|shed|personal)(\\..*)?|columns\\.\\w+\\.(header|path|format|pivot|unit|unit_column|default_unit|compute))");

    private static final Pattern COLUMN_TYPE = Pattern.compile("^(\\w+\\.columns\\.\\w+)\\.type$");

    private ReplayKey() {}

    /**
     * Hashes the settings together with the parsed parts of the pipeline. The flattened settings alone lose the order
     * of a map's keys and the boundaries between list items, and both affect the format of a saved state.
     */
    public static String of(Definition definition, Pipeline pipeline, int layoutId) {
        SortedMap<String, String> settings = new TreeMap<>();
        // A column's type is the same setting, whether or not others stand beside it.
        definition
                .settingsOf(pipeline)
                .forEach((path, value) -> settings.put(COLUMN_TYPE.matcher(path).replaceFirst("$1"), value));
        settings.keySet().removeIf(NO_EFFECT_ON_REPLAY.asMatchPredicate());
        List<Object> parts = new ArrayList<>(List.of(
                layoutId,
                pipeline.plan().rulesVersion(),
                settings,
                pipeline.rules(),
                pipeline.added(),
                pipeline.dedup()));
        // A timeline saves no state, and its operation holds nothing but its input.
        if (!pipeline.streams().isEmpty()) {
            parts.add(pipeline.operation());
        }
        if (pipeline.changes() != null) {
            parts.add(pipeline.changes());
        }
        if (pipeline.upstream() != null) {
            parts.add(of(definition, definition.pipeline(pipeline.upstream().name()), 0));
        }
        pipeline.inputs().forEach(input -> parts.addAll(List.of(input.columns(), input.roles())));
        pipeline.clocks()
                .forEach(clock -> parts.addAll(List.of(clock.stream().sources(), new TreeMap<>(clock.offsets()))));
        pipeline.lookups().forEach(lookup -> parts.addAll(List.of(lookup.match(), lookup.select())));
        pipeline.clocks().stream()
                .flatMap(clock -> Stream.ofNullable(clock.offsetLookup()))
                .forEach(offsets -> parts.addAll(List.of(offsets.lookup().match(), offsets.micros())));
        return Sha256.hex(JsonMapper.shared().writeValueAsString(parts));
    }
}
