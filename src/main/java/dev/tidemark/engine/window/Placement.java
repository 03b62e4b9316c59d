package dev.tidemark.engine.window;

import dev.tidemark.definition.Column;
import dev.tidemark.engine.aggregate.RetractingAggregates;
import dev.tidemark.engine.event.Change;
import dev.tidemark.engine.event.Contribution;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Says which windows the rows of a changing stream are in. Lateness is decided for a whole row before any window sees
 * it, so these windows do not depend on each other, and each is a key of its own: its bounds, and then its group.
 */
public final class Placement {
    private static final int BOUNDS_BYTES = 2 * Long.BYTES;

    private final Windowing settings;
    private final List<Column> keyColumns;
    private final Assigner assigner;
    private final Lateness lateness;
    private final RowWriter canonical = RowWriter.canonical();
    private final RowWriter exact = RowWriter.exact(64);

    public Placement(Windowing settings) {
        this.settings = settings;
        keyColumns = settings.keyColumns();
        assigner = Assigner.of(settings.shape());
        lateness = new Lateness(settings.allowed());
    }

    /** The windows that contain a row's time, the last first. */
    public List<Span> windowsOf(Contribution row) {
        return assigner.windowsOf(row.time(), row.group());
    }

    public List<Span> holding(Contribution row) {
        List<Span> all = windowsOf(row);
        return row.windows() == all.size() ? all : all.subList(0, row.windows());
    }

    /** Those of some windows, given last first, that are closed at a watermark. */
    public List<Span> closed(List<Span> windows, long watermark) {
        int open = windows.size();
        while (open > 0 && lateness.isClosed(windows.get(open - 1).end(), watermark)) {
            open--;
        }
        return open == windows.size() ? List.of() : windows.subList(open, windows.size());
    }

    /** What a row would contribute. It is in no window yet. */
    public Contribution contribution(Event event) {
        RetractingAggregates.writeInputs(settings.aggregates(), event, exact.clear());
        return Contribution.of(event, event.key(keyColumns, canonical).fields(), exact.toBytes());
    }

    /** The key of each window that a change takes a row out of, or puts one into. */
    public List<Key> touchedBy(Change change) {
        List<Key> keys = new ArrayList<>(2);
        Contribution removed = change.removed();
        Contribution added = change.added();
        if (removed != null) {
            holding(removed).forEach(window -> keys.add(key(window, removed)));
        }
        if (added != null) {
            for (Span window : holding(added)) {
                Key key = key(window, added);
                if (removed == null || !holds(key, window, removed)) {
                    keys.add(key);
                }
            }
        }
        return keys;
    }

    private Key key(Span window, Contribution row) {
        exact.clear().putLong(window.start());
        exact.putLong(window.end());
        exact.put(row.group(), 0, row.group().length);
        return new Key(exact.toBytes());
    }

    static Span boundsOf(Key key) {
        RowReader in = new RowReader(key.fields(), 0);
        return new Span(in.takeLong(), in.takeLong());
    }

    static Key groupOf(Key key) {
        return new Key(Arrays.copyOfRange(key.fields(), BOUNDS_BYTES, key.fields().length));
    }

    /** Whether a row belongs in a window that is still open. */
    static boolean holds(Key key, Span window, Contribution row) {
        return window.contains(row.time())
                && Arrays.equals(key.fields(), BOUNDS_BYTES, key.fields().length, row.group(), 0, row.group().length);
    }
}
