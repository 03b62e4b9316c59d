package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.audit.clock.ClockEstimate;
import dev.tidemark.audit.clock.Stretch;
import dev.tidemark.engine.watermark.SourceStatus;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The estimate for one source.
 *
 * @param key its values in the columns by which offsets go, as text
 * @param rows those of its rows that have an event time
 * @param applied the offset that the applied definition gives its last row
 */
public record SourceClock(String stream, List<@Nullable String> key, long rows, long applied, ClockEstimate estimate) {
    public String label() {
        return SourceStatus.label(
                stream,
                key.isEmpty()
                        ? null
                        : key.stream()
                                .map(value -> Objects.toString(value, "NULL"))
                                .collect(joining(", ")));
    }

    /** Whether a definition or a dimension can give it an offset. */
    public boolean hasName() {
        return !key.isEmpty() && key.stream().allMatch(Objects::nonNull);
    }

    /** The offset to use: the applied one, unless that is outside the estimate's margin. It also stays after a reset, because a new one would move the rows before that too. */
    public long advised() {
        return estimate.latest()
                .filter(stretch ->
                        estimate.stretches().size() == 1 && Math.abs(stretch.offset() - applied) >= stretch.margin())
                .map(Stretch::offset)
                .orElse(applied);
    }
}
