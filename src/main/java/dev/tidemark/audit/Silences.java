package dev.tidemark.audit;

import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.plan.Pipeline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Watches a trial's rows for a stall: a long run of rows that were ahead of the watermark and could not move it,
 * because some source sent nothing. No such row can be late, so a trial with a stall flatters its delay.
 */
final class Silences {
    /** A stall must hold one row in this many. */
    private static final int SHARE_OF_ROWS = 10;

    /** It must also hold this many rows, or half of all. */
    private static final int FEWEST_ROWS = 20;

    /** The {@code idle} to try takes at most one part in this many of the time over which the rows arrived. */
    private static final int SHARE_OF_ARRIVALS = 20;

    /** A source's latest row. One that is awaited, and has sent none, has the index -1. */
    private record Heard(long index, long arrivedAt) {
        static final Heard NEVER = new Heard(-1, 0);
    }

    private final Pipeline pipeline;
    private final List<Map<@Nullable String, Heard>> sources = new ArrayList<>();
    private final RoundDurations pauses = new RoundDurations();
    private final long mostHeld;
    private Trial.@Nullable Stall longest;
    private long held;
    private long heldFrom;
    private long firstArrival = Micros.FOREVER;
    private long lastArrival = Micros.BEGINNING;

    Silences(Pipeline pipeline, long rows) {
        this.pipeline = pipeline;
        mostHeld = Math.min(Math.max(rows / SHARE_OF_ROWS, FEWEST_ROWS), rows / 2);
        for (EventStream stream : pipeline.streams()) {
            Map<@Nullable String, Heard> declared = new LinkedHashMap<>();
            stream.sources().forEach(name -> declared.put(name, Heard.NEVER));
            sources.add(declared);
        }
    }

    /** Takes the next row, once it has its watermarks. */
    void watch(Event event) {
        if (event.time() == Micros.BEGINNING || event.outcome() == Outcome.FUTURE) {
            return;
        }
        if (event.watermarkAfter() != event.watermarkBefore()) {
            endStall();
        } else if (event.time() - pipeline.watermark().delay() > event.watermarkAfter()) {
            heldFrom = held == 0 ? event.index() : heldFrom;
            held++;
        }
        firstArrival = Math.min(firstArrival, event.arrivedAt());
        lastArrival = event.arrivedAt();
        Heard before = sources.get(event.side()).put(event.sourceName(), new Heard(event.index(), lastArrival));
        if (before != null && before.index() >= 0 && before.arrivedAt() < lastArrival) {
            pauses.count(lastArrival - before.arrivedAt());
        }
    }

    private void endStall() {
        if (held > (longest == null ? mostHeld : longest.rows())) {
            List<String> silent = silentSinceStall();
            longest = silent.isEmpty() ? longest : new Trial.Stall(held, silent);
        }
        held = 0;
    }

    private List<String> silentSinceStall() {
        List<String> silent = new ArrayList<>();
        for (int side = 0; side < sources.size(); side++) {
            String stream = pipeline.streams().get(side).name();
            if (sources.get(side).isEmpty()) {
                silent.add(stream);
            }
            sources.get(side).forEach((name, heard) -> {
                if (heard.index() <= heldFrom) {
                    silent.add(SourceStatus.label(stream, name));
                }
            });
        }
        return silent;
    }

    /** The longest stall, if there was one. Call it after the last row. */
    Trial.@Nullable Stall longestStall() {
        endStall();
        return longest;
    }

    /**
     * An {@code idle} that outlasts nearly every pause of a source, yet is short beside the stored history. There is
     * none if the rows all arrived within moments, as those of one load do.
     */
    OptionalLong fittingIdle() {
        long most = lastArrival < firstArrival
                ? 0
                : RoundDurations.within((lastArrival - firstArrival) / SHARE_OF_ARRIVALS);
        return most < Micros.SECOND
                ? OptionalLong.empty()
                : OptionalLong.of(Math.min(most, Math.max(60 * Micros.SECOND, pauses.covering(0.999))));
    }
}
