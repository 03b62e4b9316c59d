package dev.tidemark.store.audit;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.Sha256;
import java.util.List;
import java.util.stream.Stream;

/**
 * Hashes of the parts of a definition that decide what becomes of an event that is neither late nor a duplicate. Diff
 * compares them to tell a changed definition from changed data. Another edition of the rules changes the hashes of the
 * parts that it may affect.
 *
 * @param placement the settings that decide which row of the result the event goes to
 * @param lookups the lookups, and how their dimensions are versioned
 * @param rules {@code derive}, {@code where} and {@code require}, and how rows replace each other
 * @param aggregates the aggregates, and the names of the compared values
 */
record DefinitionHashes(String placement, String lookups, String rules, String aggregates) {
    private static final List<String> CLOCK = List.of("from", "time", "clock_offsets");

    static DefinitionHashes of(PipelineVersion version) {
        Pipeline pipeline = version.pipeline();
        String clock = settings(version, pipeline.name(), CLOCK)
                + pipeline.streams().stream().map(Input::zone).toList()
                + pipeline.offsetLookup()
                        .map(offsets -> versioning(version, offsets.lookup().dimension()) + offsets.micros())
                        .orElse("");
        List<String> dimensions = pipeline.inputs().stream()
                .filter(input -> !pipeline.streams().contains(input))
                .map(dimension -> versioning(version, dimension))
                .toList();
        List<String> values = pipeline.diffIdentity().values().stream()
                .map(ResultColumn::name)
                .sorted()
                .toList();
        return new DefinitionHashes(
                hash(version, pipeline.operation().placementSettings(), clock),
                hash(
                        version,
                        List.of("lookups"),
                        clock
                                + dimensions
                                + (seesFarEnds(pipeline) ? pipeline.plan().rulesVersion() : "")),
                hash(
                        version,
                        List.of("derive", "where", "require"),
                        List.of(pipeline.rules().sortedSql(), changes(pipeline))),
                hash(version, List.of("aggregates", "metrics"), values));
    }

    private static String versioning(PipelineVersion version, Input dimension) {
        return settings(
                version,
                dimension.name(),
                List.of("key", "valid_from", "valid_to", "inclusive_end", "version", "deleted", "zone"));
    }

    /** Whether it asks about times so late that it matters if an end in the year 9999 is open. */
    private static boolean seesFarEnds(Pipeline pipeline) {
        return pipeline.streams().isEmpty()
                || pipeline.lookups().stream()
                        .anyMatch(lookup ->
                                lookup.dimension().validTo() != null && !(lookup.at() instanceof Lookup.At.EventTime));
    }

    private static List<String> changes(Pipeline pipeline) {
        return Stream.ofNullable(pipeline.changes())
                .flatMap(changes -> Stream.of(changes.id(), changes.version(), changes.deleted()))
                .map(column -> column == null ? "" : column.name())
                .toList();
    }

    private static String hash(PipelineVersion version, List<String> keys, Object more) {
        return Sha256.hex(
                version.pipeline().plan().rulesBesideLookups() + settings(version, version.name(), keys) + more);
    }

    private static String settings(PipelineVersion version, String name, List<String> keys) {
        return requireNonNull(version.definition().settings().get(name)).entrySet().stream()
                .filter(setting -> keys.contains(setting.getKey().replaceFirst("(?s)\\W.*", "")))
                .toList()
                .toString();
    }
}
