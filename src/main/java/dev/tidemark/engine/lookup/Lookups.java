package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.List;

/** Gives rows the values that a pipeline's lookups find. It does not change once built, so lanes may share it. */
public final class Lookups {
    private static final long END_OF_TIME = Micros.FOREVER - 1;

    private final List<Lookup> lookups;
    private final List<Finder> finders;

    public Lookups(Pipeline pipeline, DimensionRows rows, Scratch scratch) {
        lookups = pipeline.lookups();
        finders = lookups.stream()
                .<Finder>map(lookup -> lookup.asKnown()
                        ? new KnownFinder(lookup, rows, scratch)
                        : new CorrectedFinder(lookup, rows, scratch))
                .toList();
    }

    /**
     * Looks up for each row that is still on its way.
     *
     * @param horizons raised to the highest time that each lookup is asked about
     */
    public void apply(List<Event> events, long[] horizons, Results results) {
        for (int number = 0; number < lookups.size(); number++) {
            Lookup lookup = lookups.get(number);
            List<Event> asking = new ArrayList<>(events.size());
            for (Event event : events) {
                if (event.isStopped() || event.side() != 0) {
                    continue;
                }
                if (lookup.at() instanceof Lookup.At.TimeIn at && event.get(at.column()) == null) {
                    miss(number, event, results);
                } else {
                    asking.add(event);
                }
            }
            horizons[number] = Math.max(horizons[number], ask(number, asking, results));
        }
    }

    /** Gives the highest time that was asked about. */
    private long ask(int number, List<Event> events, Results results) {
        Lookup lookup = lookups.get(number);
        RowWriter scratch = RowWriter.canonical();
        Key[] keys = new Key[events.size()];
        long[] times = new long[keys.length];
        long horizon = Micros.BEGINNING;
        for (int i = 0; i < keys.length; i++) {
            keys[i] = events.get(i).key(lookup.match(), scratch);
            times[i] = timeOf(lookup, events.get(i));
            horizon = Math.max(horizon, times[i]);
        }
        byte[][] found = finders.get(number).find(events, keys, times);
        for (int i = 0; i < keys.length; i++) {
            byte[] fields = found[i];
            if (fields == null) {
                miss(number, events.get(i), results);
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

    private void miss(int number, Event event, Results results) {
        Lookup lookup = lookups.get(number);
        event.append(RowWriter.nulls(lookup.select().size() + 1));
        results.missed(number);
        if (lookup.required()) {
            event.stop(Outcome.MISSING, "the lookup '" + lookup.name() + "' found nothing");
        }
    }
}
