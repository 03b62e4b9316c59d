package dev.tidemark.store.erasure;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Personal;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.state.KeyedRecords;
import dev.tidemark.row.InputRow;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.input.Redaction;
import dev.tidemark.store.input.SeqRanges;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The redaction of a pending erasure. The new values may spill from the heap, since one subject can have many rows. */
public final class PendingRedaction implements Redaction {
    private record Patch(SeqRanges seqs, Personal personal) {}

    private final Map<String, Patch> patches = new HashMap<>();
    private final KeyedRecords newValues;

    public PendingRedaction(Transaction transaction, Collection<TouchedRows> touched, Scratch scratch) {
        newValues = new KeyedRecords(
                scratch,
                touched.stream()
                        .filter(rows -> rows.personal().subject() != null)
                        .mapToLong(TouchedRows::count)
                        .sum());
        for (TouchedRows rows : touched) {
            patches.put(rows.input(), new Patch(SeqRanges.read(transaction, rows.seqs()), rows.personal()));
            List<String> values = rows.newValues(transaction);
            if (!values.isEmpty()) {
                transaction
                        .copyOut("select seq, " + String.join(", ", values)
                                + " from tidemark_store.pseudonyms as p where input = " + Sql.literal(rows.input()))
                        .forEach(row ->
                                newValues.put(key(RowReader.atField(row, 0).readLong()), out -> out.writeBytes(row)));
            }
        }
    }

    private static Key key(long seq) {
        return new Key(ByteBuffer.allocate(Long.BYTES).putLong(seq).array());
    }

    @Override
    public UnaryOperator<byte[]> of(Input input) {
        Patch patch = patches.get(input.name());
        if (patch == null) {
            return UnaryOperator.identity();
        }
        List<String> names = input.columns().stream().map(Column::name).toList();
        int[] replaced =
                names.stream().mapToInt(patch.personal().replaced()::indexOf).toArray();
        BitSet emptied = new BitSet();
        IntStream.range(0, names.size())
                .filter(i -> patch.personal().emptied().contains(names.get(i)))
                .forEach(emptied::set);
        LongPredicate isTouched = patch.seqs().reader();
        return row -> isTouched.test(InputRow.seq(row)) ? redacted(row, replaced, emptied) : row;
    }

    /** {@code replaced} has the place of each column among the new values, or -1. */
    private byte[] redacted(byte[] row, int[] replaced, BitSet emptied) {
        RowWriter out = RowWriter.exact(row.length + 64);
        out.put(row, 0, Short.BYTES);
        int start = Short.BYTES;
        for (int column = 0; column < replaced.length; column++) {
            int end = RowReader.offsetOf(row, start, 1);
            if (emptied.get(column)) {
                out.writeNull();
            } else if (replaced[column] < 0) {
                out.put(row, start, end - start);
            } else {
                byte[] values = newValues.arena.bytesAt(newValues.find(key(InputRow.seq(row))));
                int from = RowReader.offsetOf(values, Short.BYTES, 1 + replaced[column]);
                out.put(values, from, RowReader.offsetOf(values, from, 1) - from);
            }
            start = end;
        }
        out.put(row, start, row.length - start);
        return out.toBytes();
    }
}
