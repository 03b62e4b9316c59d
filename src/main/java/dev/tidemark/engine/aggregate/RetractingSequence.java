package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** {@code first}, {@code last} and {@code list} over rows that change. It keeps each row's value, in order. */
final class RetractingSequence implements Accumulator.Retracting {
    private static final int BYTES_PER_PLACE = 32;

    private final Type type;
    private final Aggregate.Kind kind;
    private final NavigableMap<Place, Object> values = new TreeMap<>();
    private long weight;

    RetractingSequence(Type type, Aggregate.Kind kind) {
        this.type = type;
        this.kind = kind;
    }

    /** A list goes by arrival alone. */
    private Place place(long time, long index) {
        return new Place(kind == Aggregate.Kind.LIST ? 0 : time, index);
    }

    @Override
    public void add(Object value, long time, long index) {
        values.put(place(time, index), value);
        weight += BYTES_PER_PLACE + Values.weight(value);
    }

    @Override
    public void remove(Object value, long time, long index) {
        weight -= BYTES_PER_PLACE + Values.weight(values.remove(place(time, index)));
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        if (values.isEmpty()) {
            return null;
        }
        return switch (kind) {
            case FIRST -> values.get(values.firstKey());
            case LAST -> values.get(values.lastKey());
            default -> values.values().toArray();
        };
    }

    @Override
    public void save(RowWriter out) {
        out.putInt(values.size());
        values.forEach((place, value) -> {
            out.write(type, value);
            out.putLong(place.time());
            out.putLong(place.index());
        });
    }

    @Override
    public void restore(RowReader in) {
        for (int left = in.takeInt(); left > 0; left--) {
            add(in.readPresent(type), in.takeLong(), in.takeLong());
        }
    }

    @Override
    public long weight() {
        return weight;
    }
}
