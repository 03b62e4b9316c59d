package dev.tidemark.engine.window;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Span;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Finds each row's calendar window in the row's own zone, and adds its bounds to the row as two hidden columns. They
 * end the row's key, so later steps need not know the zone. One thread may use an instance at a time.
 */
public final class RowZones implements Consumer<Event> {
    private static final int BOUNDS_BYTES = 2 * (Integer.BYTES + Long.BYTES);

    /** There are about 600 named zones, but many more ways to write an offset. */
    private static final int MAX_REMEMBERED = 2048;

    private final WindowShape.Calendar shape;
    private final Column column;
    private final Map<String, Optional<Assigner>> byZone = new HashMap<>();
    private final RowWriter bounds = RowWriter.exact(BOUNDS_BYTES);

    public RowZones(WindowShape.Calendar shape) {
        this.shape = shape;
        column = requireNonNull(shape.zoneColumn());
    }

    /** Takes a row that has passed the rules, and stops it if it has no known zone. */
    @Override
    public void accept(Event event) {
        String zone = (String) event.get(column);
        if (byZone.size() > MAX_REMEMBERED) {
            byZone.clear();
        }
        Assigner assigner = zone == null
                ? null
                : byZone.computeIfAbsent(zone, this::assigner).orElse(null);
        if (assigner == null) {
            event.stop(
                    Outcome.INVALID,
                    "'" + column.name() + "' is " + (zone == null ? "NULL" : Words.quote(zone))
                            + ", which is no time zone");
            return;
        }
        Span window = assigner.windowsOf(event.time(), Key.EMPTY.fields()).get(0);
        bounds.clear().writeTime(window.start());
        bounds.writeTime(window.end());
        event.append(bounds.toBytes());
    }

    private Optional<Assigner> assigner(String zone) {
        try {
            return Optional.of(new CalendarAssigner(shape.in(ZoneId.of(zone))));
        } catch (DateTimeException unknown) {
            return Optional.empty();
        }
    }

    static Span windowIn(byte[] key) {
        RowReader in = new RowReader(key, key.length - BOUNDS_BYTES);
        return new Span(in.readTime(), in.readTime());
    }
}
