package dev.tidemark.yaml;

import dev.tidemark.definition.Micros;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** Reads the {@code late} section of a window or a join. */
final class LateReader {
    private static final String MEANING = "how long after the watermark a row still counts, such as 0s, 1h or forever";

    private final long allowed;
    private final boolean backfill;

    /** {@code inherited} is the upstream's allowance, if it lets the section be left out. */
    LateReader(Section pipeline, boolean mayBackfill, OptionalLong inherited) {
        Function<Node, Section> reader = node -> pipeline.child(node, "'late'", "allowed", "after");
        Optional<Section> late = inherited.isPresent()
                ? pipeline.optional("late", reader)
                : pipeline.required("late", "{allowed: ...}, " + MEANING, reader);
        allowed = late.flatMap(section -> section.required(
                        "allowed", MEANING, node -> node.text().equals("forever") ? Micros.FOREVER : node.duration()))
                .orElse(inherited.orElse(0));
        backfill = late.flatMap(
                        section -> section.optional("after", node -> node.oneOf("choice", "reject", "backfill")))
                .equals(Optional.of("backfill"));
        if (backfill && !mayBackfill) {
            late.orElseThrow().refuse("can be backfill only for tumbling, sliding and calendar windows", "after");
        }
    }

    long allowed() {
        return allowed;
    }

    boolean backfill() {
        return backfill;
    }
}
