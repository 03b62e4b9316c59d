package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Pipeline;
import dev.tidemark.definition.Selected;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Gives rows the values that a pipeline's lookups find. It does not change once built, so lanes may share it. */
public final class Lookups {
    private static final long END_OF_TIME = Micros.FOREVER - 1;
    private static final long NO_TIME = Micros.FOREVER;

    private final List<Lookup> lookups;
    private final List<Map<Key, History>> dimensions = new ArrayList<>();

    public Lookups(Pipeline pipeline, DimensionRows rows) {
        lookups = pipeline.lookups();
        for (Lookup lookup : lookups) {
            List<Column> wanted = lookup.select().stream().map(Selected::theirs).toList();
            dimensions.add(DimensionIndex.<History>read(
                    lookup.dimension(), wanted, rows, lookup.asKnown() ? KnownHistory::new : CorrectedHistory::new));
        }
    }

    /**
     * Looks up for each row that is still on its way.
     *
     * @param horizons raised to the highest time that each lookup is asked about
     */
    public void apply(List<Event> events, long[] horizons, Results results) {
        RowWriter scratch = RowWriter.canonical();
        for (int number = 0; number < lookups.size(); number++) {
            Lookup lookup = lookups.get(number);
            for (Event event : events) {
                if (event.isStopped() || event.side() != 0) {
                    continue;
                }
                long time = timeOf(lookup, event);
                History history = dimensions.get(number).get(event.key(lookup.match(), scratch));
                Version version = history == null || time == NO_TIME ? null : history.at(time, event);
                horizons[number] = time == NO_TIME ? horizons[number] : Math.max(horizons[number], time);
                if (version != null && isFresh(lookup, version, time)) {
                    select(lookup, version, event);
                } else {
                    results.missed(number);
                    if (lookup.required()) {
                        event.stop(Outcome.MISSING, "the lookup '" + lookup.name() + "' found nothing");
                    }
                }
            }
        }
    }

    private static long timeOf(Lookup lookup, Event event) {
        if (lookup.at() instanceof Lookup.At.TimeIn at) {
            boolean absent = event.get(at.column()) == null;
            return absent ? NO_TIME : Math.min(event.instant(at.column(), NO_TIME), END_OF_TIME);
        }
        return lookup.at() instanceof Lookup.At.Latest ? END_OF_TIME : event.time();
    }

    private static boolean isFresh(Lookup lookup, Version version, long time) {
        return time <= Micros.plus(version.validFrom(), lookup.maxAge());
    }

    private static void select(Lookup lookup, Version version, Event event) {
        for (int i = 0; i < lookup.select().size(); i++) {
            event.set(lookup.select().get(i).ours(), version.values()[i]);
        }
        event.set(lookup.version(), version.seq());
    }
}
