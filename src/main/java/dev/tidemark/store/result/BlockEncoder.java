package dev.tidemark.store.result;

import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Event;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Storage;
import dev.tidemark.row.RowWriter;
import java.util.Arrays;
import java.util.List;

/** Writes rows of a {@link BlockTable}. */
final class BlockEncoder {
    private final ResultColumn[] arrays;
    private final int fields;

    /** For each array and each side: whether the stream has no such value, or the views read it from the input. */
    private final boolean[][] isUnneeded;

    private final byte[] codes = new byte[BlockTable.SLOTS];
    private final byte[] enriched = new byte[BlockTable.SLOTS];
    private final long[] versions = new long[BlockTable.SLOTS];
    private final byte[] positions = new byte[BlockTable.SLOTS];
    private final byte[] before = new byte[BlockTable.SLOTS];
    private final byte[] after = new byte[BlockTable.SLOTS];
    private final long[] watermarks = new long[2 * BlockTable.SLOTS];
    private int watermarkCount;

    BlockEncoder(BlockTable table, Pipeline pipeline) {
        Plan plan = pipeline.plan();
        arrays = table.arrays().toArray(ResultColumn[]::new);
        fields = table.columns().size();
        isUnneeded = new boolean[arrays.length][plan.streams().size()];
        for (int array = 0; array < arrays.length; array++) {
            List<Storage.Origin> origins = plan.storage().originsOf(arrays[array]);
            for (int side = 0; side < plan.streams().size(); side++) {
                EventStream stream = pipeline.streams().get(side);
                isUnneeded[array][side] = (arrays[array].role() == Role.EVENT_ID && stream.id() == null)
                        || origins.stream().anyMatch(origin -> origin.input().equals(stream.name()));
            }
        }
    }

    static long blockOf(Event event) {
        return event.seq() >> BlockTable.SLOT_BITS;
    }

    private static int slotOf(Event event) {
        return (int) event.seq() & (BlockTable.SLOTS - 1);
    }

    /** Writes events of one block, which must be in arrival order. */
    void write(List<Event> events, int segment, RowWriter out) {
        fillSlots(events);
        out.putShort(fields);
        out.writeLong(blockOf(events.get(0)));
        out.writeLong(events.get(0).index());
        out.writeLong(events.get(events.size() - 1).index());
        out.writeInt(segment);
        out.writeInt(events.size());
        out.writeBytes(codes);
        out.writeBytes(enriched);
        out.writeBytes(positions);
        out.writeBytes(before);
        out.writeBytes(after);
        int start = out.beginArray(Type.TIMESTAMP, watermarkCount, 0);
        for (int i = 0; i < watermarkCount; i++) {
            out.writeFiniteTime(watermarks[i]);
        }
        out.endArray(start);
        for (int array = 0; array < arrays.length; array++) {
            if (arrays[array].role() == Role.LOOKUP_VERSION) {
                writeVersions(arrays[array], events, out);
            } else {
                writeArray(array, events, out);
            }
        }
    }

    /** The array reaches from the first slot that is used to the last. */
    private void writeVersions(ResultColumn column, List<Event> events, RowWriter out) {
        Arrays.fill(versions, 0);
        int first = BlockTable.SLOTS;
        int last = 0;
        for (int i = 0; i < events.size(); i++) {
            int slot = slotOf(events.get(i));
            versions[slot] = events.get(i).version(column.column());
            first = Math.min(first, slot);
            last = Math.max(last, slot);
        }
        int start = out.beginArray(Type.INTEGER, last - first + 1, first);
        for (int slot = first; slot <= last; slot++) {
            out.writeLong(versions[slot]);
        }
        out.endArray(start);
    }

    private void fillSlots(List<Event> events) {
        Arrays.fill(codes, (byte) BlockTable.ABSENT);
        Arrays.fill(positions, (byte) BlockTable.ABSENT);
        Arrays.fill(enriched, (byte) 0);
        watermarkCount = 0;
        for (int position = 0; position < events.size(); position++) {
            Event event = events.get(position);
            int slot = slotOf(event);
            enriched[slot] = (byte) (event.isEnriched() ? 1 : 0);
            codes[slot] = (byte) EventTable.code(event);
            positions[slot] = (byte) position;
            before[slot] = place(event.watermarkBefore());
            after[slot] = place(event.watermarkAfter());
        }
    }

    /** The watermark never goes back, so a value is either the last one listed or a new one. */
    private byte place(long watermark) {
        if (watermarkCount == 0 || watermarks[watermarkCount - 1] != watermark) {
            watermarks[watermarkCount++] = watermark;
        }
        return (byte) (watermarkCount - 1);
    }

    private void writeArray(int array, List<Event> events, RowWriter out) {
        ResultColumn column = arrays[array];
        if (saysNothing(array, events)) {
            out.writeNull();
            return;
        }
        int start = out.beginArray(column.type(), events.size(), 0);
        for (int i = 0; i < events.size(); i++) {
            Event event = events.get(i);
            switch (column.role()) {
                case ARRIVAL_INDEX -> out.writeLong(event.index());
                case EVENT_TIME -> out.writeFiniteTime(event.time());
                case EVENT_ID -> event.writeId(out);
                default -> event.writeIfAdded(column.column(), out);
            }
        }
        out.endArray(start);
    }

    private boolean saysNothing(int array, List<Event> events) {
        if (arrays[array].role() == Role.ARRIVAL_INDEX) {
            return events.get(events.size() - 1).index() - events.get(0).index() == events.size() - 1;
        }
        for (int i = 0; i < events.size(); i++) {
            if (!isUnneeded[array][events.get(i).side()]) {
                return false;
            }
        }
        return true;
    }
}
