package dev.tidemark.engine.feed;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Upstream;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.SortKeys;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Puts the rows of one arrival index in order: by event time, and then by their columns. The end of the input can
 * publish millions of windows at one index, so rows beyond the heap's budget are sorted on disk.
 *
 * <p>If an upstream can give one window twice at an index, the two must keep their order, or a retraction could come
 * before the row that it retracts. Its rows are therefore ordered by their bounds and groups alone.
 */
final class RowsOfIndex {
    private static final int BYTES_PER_ROW = 200;

    private record Entry(FeedRow row, long order) {}

    private final Upstream upstream;
    private final ZoneId zone;
    private final List<ResultColumn> compared;
    private final Scratch scratch;
    private final RowWriter key = RowWriter.exact(256);
    private final List<Entry> resident = new ArrayList<>();
    private long weight;
    private Scratch.@Nullable SortedStore spilled;
    private long spilledRows;
    private Iterator<FeedRow> sorted = Collections.emptyIterator();

    RowsOfIndex(Pipeline pipeline, Scratch scratch) {
        this.scratch = scratch;
        upstream = requireNonNull(pipeline.upstream());
        zone = pipeline.from().zone();
        compared = upstream.output().repeats()
                ? upstream.output().key()
                : upstream.output().columns();
    }

    /** A row's event time in the reader, or {@link Micros#BEGINNING} if that is NULL. */
    long timeOf(FeedRow row) {
        Column time = upstream.time();
        if (time == null) {
            return row.time();
        }
        RowReader field = RowReader.at(row.fields(), 0, time.position());
        return field.isNull() ? Micros.BEGINNING : field.readInstant(time.type(), zone);
    }

    void add(FeedRow row, long order) {
        resident.add(new Entry(row, order));
        weight += BYTES_PER_ROW + 3L * row.fields().length;
        if (weight > scratch.laneBudget()) {
            spill();
        }
    }

    private void spill() {
        Scratch.SortedStore store = spilled == null ? scratch.sortedStore() : spilled;
        spilled = store;
        // The count keeps equal rows apart.
        for (Entry entry : resident) {
            sortKey(entry).putLong(spilledRows++);
            store.put(key.toBytes(), entry.row().toBytes());
        }
        resident.clear();
        weight = 0;
    }

    /** Ends the adding. All the rows must be taken before any more are added. */
    void sort() {
        if (spilled != null) {
            spill();
            sorted = readBack(spilled);
            spilled = null;
        } else if (resident.size() <= 1) {
            sorted = resident.isEmpty()
                    ? Collections.emptyIterator()
                    : List.of(resident.get(0).row()).iterator();
        } else {
            sorted = resident.stream()
                    .map(entry -> Map.entry(sortKey(entry).toBytes(), entry.row()))
                    .sorted(Map.Entry.comparingByKey(Arrays::compareUnsigned))
                    .map(Map.Entry::getValue)
                    .toList()
                    .iterator();
        }
        resident.clear();
        weight = 0;
    }

    private static Iterator<FeedRow> readBack(Scratch.SortedStore store) {
        Iterator<Map.Entry<byte[], byte[]>> entries = store.from(new byte[0]);
        return new Iterator<>() {
            private boolean hasMore = true;

            @Override
            public boolean hasNext() {
                return hasMore;
            }

            @Override
            public FeedRow next() {
                FeedRow row = FeedRow.restore(new RowReader(entries.next().getValue(), 0));
                hasMore = entries.hasNext();
                if (!hasMore) {
                    store.close();
                }
                return row;
            }
        };
    }

    boolean hasNext() {
        return sorted.hasNext();
    }

    FeedRow next() {
        return sorted.next();
    }

    private RowWriter sortKey(Entry entry) {
        FeedRow row = entry.row();
        Column time = upstream.time();
        key.clear();
        if (!upstream.output().repeats() || (time != null && time.position() < compared.size())) {
            SortKeys.put(Type.TIMESTAMP, timeOf(row), key);
        } else {
            SortKeys.put(Type.TIMESTAMP, RowReader.at(row.fields(), 0, 1).readTime(), key);
        }
        RowReader fields = new RowReader(row.fields(), 0);
        for (ResultColumn column : compared) {
            SortKeys.put(
                    column.type(), column.array() ? fields.readArray(column.type()) : fields.read(column.type()), key);
        }
        key.putLong(entry.order());
        key.putLong(row.provenance().leftSeq());
        key.putLong(row.provenance().rightSeq());
        return key;
    }
}
