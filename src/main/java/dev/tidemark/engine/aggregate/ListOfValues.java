package dev.tidemark.engine.aggregate;

import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code list}: the values in arrival order. */
final class ListOfValues implements Accumulator.Merging {
    private record Item(long index, Object value) {}

    private final Type type;
    private final List<Item> items = new ArrayList<>(2);
    private long weight;

    ListOfValues(Type type) {
        this.type = type;
    }

    @Override
    public void add(Object value, long time, long index) {
        append(new Item(index, value));
    }

    private void append(Item item) {
        items.add(item);
        weight += Values.weight(item.value());
    }

    @Override
    public void merge(Accumulator other) {
        ((ListOfValues) other).items.forEach(this::append);
    }

    @Override
    public @Nullable Object result(long windowEnd) {
        items.sort(Comparator.comparingLong(Item::index));
        return items.isEmpty() ? null : items.stream().map(Item::value).toArray();
    }

    @Override
    public void save(RowWriter out) {
        out.putInt(items.size());
        for (Item item : items) {
            out.putLong(item.index());
            out.write(type, item.value());
        }
    }

    @Override
    public void restore(RowReader in) {
        for (int left = in.takeInt(); left > 0; left--) {
            append(new Item(in.takeLong(), in.readPresent(type)));
        }
    }

    @Override
    public long weight() {
        return weight;
    }
}
