package dev.tidemark.yaml;

import dev.tidemark.definition.Micros;
import java.util.Optional;

/** Reads the {@code late} section that a window or a join must have. */
final class LateReader {
    private static final String MEANING = "how long after the watermark a row still counts, such as 0s, 1h or forever";

    private final long allowed;
    private final boolean backfill;

    LateReader(Section pipeline, boolean mayBackfill) {
        Optional<Section> late = pipeline.required(
                "late", "{allowed: ...}, " + MEANING, node -> pipeline.child(node, "'late'", "allowed", "after"));
        allowed = late.flatMap(section -> section.required(
                        "allowed", MEANING, node -> node.text().equals("forever") ? Micros.FOREVER : node.duration()))
                .orElse(0L);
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
