package dev.tidemark.yaml;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.OffsetLookup;
import dev.tidemark.plan.Pipeline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads a pipeline's {@code time}, {@code clock_offsets}, {@code watermark} and {@code dedup}. */
final class TimingReader {
    private final Section pipeline;
    private final Section watermark;
    private final Inputs inputs;
    private final List<EventStream> streams;

    TimingReader(Section pipeline, Inputs inputs, List<EventStream> streams) {
        this.pipeline = pipeline;
        this.inputs = inputs;
        this.streams = streams;
        watermark = pipeline.optional(
                        "watermark",
                        node -> pipeline.child(node, "the watermark", "delay", "batch", "column", "idle", "max_ahead"))
                .orElseGet(() -> pipeline.child(Node.NOTHING, "the watermark"));
    }

    Pipeline.Watermark watermark() {
        if (watermark.has("column")) {
            watermark.refuse("cannot go with 'column', where each source states its own mark", "delay", "batch");
        }
        return new Pipeline.Watermark(
                watermark.optional("delay", Node::duration).orElse(0L),
                watermark.optional("batch", Node::positiveInteger).orElse(1L),
                watermark.optional("idle", Node::duration).orElse(Micros.FOREVER),
                watermark.optional("max_ahead", Node::duration).orElse(Micros.FOREVER));
    }

    List<Pipeline.Clock> clocks() {
        Optional<OffsetLookupReader> inDimension = pipeline.optional("clock_offsets", node -> node)
                .filter(OffsetLookupReader::namesDimension)
                .map(node -> new OffsetLookupReader(pipeline, node, inputs));
        List<OffsetLookup> lookups = inDimension
                .flatMap(reader -> pipeline.problems().attempt(() -> reader.read(streams)))
                .orElse(List.of());
        if (inDimension.isEmpty()
                && !streams.isEmpty()
                && streams.stream().allMatch(stream -> stream.source() == null)) {
            pipeline.refuse("needs a stream with a 'source' column", "clock_offsets");
        }
        List<Pipeline.Clock> clocks = new ArrayList<>();
        for (EventStream stream : streams) {
            Scope scope = inputs.scopeOf(stream);
            Optional<Column> time = clocks.isEmpty() ? pipeline.optional("time", scope::findTime) : Optional.empty();
            Column guarantee = watermark.optional("column", scope::findTime).orElse(null);
            clocks.add(new Pipeline.Clock(
                    stream,
                    time.orElse(stream.time()),
                    inDimension.isEmpty() ? offsets(stream) : Map.of(),
                    clocks.size() < lookups.size() ? lookups.get(clocks.size()) : null,
                    guarantee));
        }
        return List.copyOf(clocks);
    }

    private Map<String, Long> offsets(EventStream stream) {
        // In a join, a name may belong to either stream's source column, so its type is not checked.
        Column source = streams.size() == 1 ? stream.source() : null;
        Map<String, Long> offsets = new TreeMap<>();
        pipeline.each(
                        "clock_offsets",
                        entry -> Map.entry(
                                InputReader.sourceName(entry.key(), source),
                                entry.value().signedDuration()))
                .forEach(offset -> offsets.put(offset.getKey(), offset.getValue()));
        return Collections.unmodifiableMap(offsets);
    }

    Pipeline.Dedup dedup() {
        List<List<Column>> ids = streams.stream()
                .map(stream -> Stream.ofNullable(stream.id()).toList())
                .toList();
        return pipeline.optional("dedup", node -> dedup(node, ids)).orElse(new Pipeline.Dedup(ids, Micros.FOREVER));
    }

    private Pipeline.Dedup dedup(Node node, List<List<Column>> ids) {
        if (!node.isMap() && !node.bool()) {
            return Pipeline.Dedup.off(streams.size());
        }
        Section dedup = pipeline.child(node.isMap() ? node : Node.NOTHING, "'dedup'", "by", "within", "keep");
        dedup.optional("keep", keep -> keep.oneOf("choice", "first"));
        long within = dedup.optional("within", Node::duration).orElse(Micros.FOREVER);
        List<List<Column>> keys = new ArrayList<>(ids);
        if (!streams.isEmpty()) {
            dedup.optional("by", by -> inputs.scopeOf(streams.get(0)).findAll(by, dedup))
                    .ifPresent(by -> keys.set(0, by));
            if (!dedup.mentions("by") && ids.stream().allMatch(List::isEmpty)) {
                throw node.problem("'dedup' needs a key: give the stream an 'id', or say dedup: {by: [columns]}.");
            }
        }
        return new Pipeline.Dedup(List.copyOf(keys), within);
    }
}
