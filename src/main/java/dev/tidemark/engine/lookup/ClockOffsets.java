package dev.tidemark.engine.lookup;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.OffsetLookup;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Corrects event times by offsets from a dimension. This comes before the watermark, and so before every other step.
 * For a pipeline without such offsets, it does nothing.
 */
public final class ClockOffsets {
    /**
     * How far some rows have asked.
     *
     * @param asked the highest uncorrected time that was looked up
     * @param missed the highest for which there was no version
     */
    public record Horizons(long asked, long missed) {
        static final Horizons NONE = new Horizons(Micros.BEGINNING, Micros.BEGINNING);

        /** Takes the horizons of a replay position, of which these are the last two. */
        public static Horizons among(List<Long> horizons) {
            return new Horizons(horizons.get(horizons.size() - 2), horizons.get(horizons.size() - 1));
        }
    }

    static final ClockOffsets NONE = new ClockOffsets();

    private final @Nullable Finder finder;

    private ClockOffsets() {
        finder = null;
    }

    public ClockOffsets(Pipeline pipeline, DimensionRows rows, Scratch scratch) {
        finder = pipeline.offsetLookup()
                .map(OffsetLookup::lookup)
                .map(lookup -> new CorrectedFinder(
                        lookup, VersionIndex.selectedBy(pipeline.plan(), lookup, rows, scratch), scratch))
                .orElse(null);
    }

    /** Sets the time of each row that has one, and whose clock looks its offset up; or else stops the row. */
    public Horizons correct(List<Event> batch) {
        if (finder == null) {
            return Horizons.NONE;
        }
        List<Event> asking = batch.stream()
                .filter(event -> event.clock().offsetLookup() != null && event.uncorrectedTime() != Micros.BEGINNING)
                .toList();
        RowWriter scratch = RowWriter.canonical();
        Key[] keys = asking.stream()
                .map(event -> event.key(lookupOf(event).lookup().match(), scratch))
                .toArray(Key[]::new);
        long[] times = asking.stream().mapToLong(Event::uncorrectedTime).toArray();
        byte[][] found = finder.find(asking, keys, times);
        long asked = Micros.BEGINNING;
        long missed = Micros.BEGINNING;
        for (int i = 0; i < times.length; i++) {
            asked = Math.max(asked, times[i]);
            // No version that is still to come can match a NULL.
            missed = found[i] == null && !keys[i].holdsNull() ? Math.max(missed, times[i]) : missed;
            correct(asking.get(i), times[i], found[i]);
        }
        return new Horizons(asked, missed);
    }

    private static void correct(Event event, long time, byte @Nullable [] version) {
        OffsetLookup offsets = lookupOf(event);
        Object value = version == null
                ? null
                : new RowReader(version, 0).read(offsets.column().type());
        OptionalLong offset = value == null ? OptionalLong.of(0) : offsets.duration(value);
        if (value == null && offsets.lookup().required()) {
            event.stop(Outcome.INVALID, offsets.lookup().dimension().name() + " has no clock offset for the row");
        } else if (offset.isEmpty()) {
            event.stop(Outcome.INVALID, "the row's clock offset is more than 1,000 years");
        } else {
            event.setTimes(time + offset.getAsLong(), Micros.BEGINNING, Micros.BEGINNING);
        }
    }

    private static OffsetLookup lookupOf(Event event) {
        return requireNonNull(event.clock().offsetLookup());
    }
}
