package dev.tidemark.engine.lookup;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Applies a pipeline's lookups, adding the selected dimension columns to each row. Lanes may share it. */
public final class Lookups {
    private static final long END_OF_TIME = Micros.FOREVER - 1;

    private final List<Lookup> lookups;
    private final SortedMap<Integer, Finder> finders = new TreeMap<>();
    private final ClockOffsets clockOffsets;

    public Lookups(Pipeline pipeline, DimensionRows rows, Scratch scratch) {
        this(pipeline, rows, scratch, number -> true, new ClockOffsets(pipeline, rows, scratch));
    }

    /**
     * Applies only the lookups whose positions {@code wanted} accepts. Rows must already have their times, and have been through the earlier
     * lookups.
     */
    public Lookups(Pipeline pipeline, DimensionRows rows, Scratch scratch, IntPredicate wanted) {
        this(pipeline, rows, scratch, wanted, ClockOffsets.NONE);
    }

    private Lookups(
            Pipeline pipeline, DimensionRows rows, Scratch scratch, IntPredicate wanted, ClockOffsets clockOffsets) {
        this.clockOffsets = clockOffsets;
        lookups = pipeline.lookups();
        IntStream.range(0, lookups.size()).filter(wanted).forEach(number -> {
            Lookup lookup = lookups.get(number);
            finders.put(number, finder(pipeline.plan(), lookup, rows, scratch));
        });
    }

    private static Finder finder(Plan plan, Lookup lookup, DimensionRows rows, Scratch scratch) {
        EventStream stream = lookup.stream();
        VersionIndex versions = VersionIndex.selectedBy(
                plan, lookup, stream == null ? rows : new StreamVersions(stream, rows, scratch), scratch);
        if (!lookup.asKnown()) {
            return new CorrectedFinder(lookup, versions, scratch);
        }
        return stream == null
                ? new KnownFinder(lookup, versions, scratch)
                : new KnownRowFinder(lookup, versions, scratch);
    }

    public ClockOffsets clockOffsets() {
        return clockOffsets;
    }

    /** The most bytes that the lookups can add to one row. */
    public long widest() {
        return finders.values().stream().mapToLong(Finder::widest).sum();
    }

    /** The key that a row looks up, or null if the row is stopped or is from a join's second stream. */
    public static @Nullable Key keyOf(Lookup lookup, Event event, RowWriter scratch) {
        return asks(event) ? event.key(lookup.match(), scratch) : null;
    }

    /** The key that a dimension's row is found under. */
    public static Key keyOf(Dimension dimension, byte[] row, RowWriter scratch) {
        return VersionIndex.keyOf(dimension, row, scratch);
    }

    private static boolean asks(Event event) {
        return !event.isStopped() && event.side() == 0;
    }

    /**
     * Applies the lookups to each row of the {@code from} stream that has not been stopped.
     *
     * @return the highest time that each lookup was asked about
     */
    public long[] apply(List<Event> events) {
        long[] horizons = new long[lookups.size()];
        Arrays.fill(horizons, Micros.BEGINNING);
        for (int number : finders.keySet()) {
            Lookup lookup = lookups.get(number);
            List<Event> asking = new ArrayList<>(events.size());
            for (Event event : events) {
                if (!asks(event)) {
                    continue;
                }
                if (lookup.at() instanceof Lookup.At.TimeIn at && event.get(at.column()) == null) {
                    miss(number, event);
                } else {
                    asking.add(event);
                }
            }
            horizons[number] = ask(number, asking);
        }
        return horizons;
    }

    /** Applies one lookup to the rows, and returns the highest time that they asked about. */
    private long ask(int number, List<Event> events) {
        Lookup lookup = lookups.get(number);
        RowWriter scratch = RowWriter.canonical();
        Key[] keys = new Key[events.size()];
        long[] times = new long[keys.length];
        long horizon = Micros.BEGINNING;
        for (int i = 0; i < keys.length; i++) {
            keys[i] = events.get(i).key(lookup.match(), scratch);
            long time = timeOf(lookup, events.get(i));
            times[i] = lookup.strict() && time != Micros.BEGINNING ? time - 1 : time;
            horizon = Math.max(horizon, times[i]);
        }
        byte[][] found = requireNonNull(finders.get(number)).find(events, keys, times);
        for (int i = 0; i < keys.length; i++) {
            byte[] fields = found[i];
            if (fields == null) {
                miss(number, events.get(i));
            } else {
                events.get(i).append(fields);
            }
        }
        return horizon;
    }

    private static long timeOf(Lookup lookup, Event event) {
        if (lookup.at() instanceof Lookup.At.TimeIn at) {
            return Math.min(event.instant(at.column(), END_OF_TIME), END_OF_TIME);
        }
        return lookup.at() instanceof Lookup.At.Latest ? END_OF_TIME : event.time();
    }

    private void miss(int number, Event event) {
        Lookup lookup = lookups.get(number);
        event.append(RowWriter.nulls(lookup.select().size() + 1));

        if (lookup.required()) {
            event.stop(Outcome.MISSING, "the lookup '" + lookup.name() + "' found nothing");
        }
    }
}
