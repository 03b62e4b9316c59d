package dev.tidemark.store.erasure;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.model.Total;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.row.InputRow;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.input.Cuts;
import dev.tidemark.store.input.Redaction;
import dev.tidemark.store.input.SeqRanges;
import dev.tidemark.store.result.EventRows;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.RowHasher;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Works out how a pending erasure moves the sums of row hashes that runs have recorded. A shift is a {@link Total} of
 * no rows: the hashes of the touched rows as they will be, less their hashes as they are.
 */
public final class HashShifts {
    /** The shifts of a segment's own events, in the totals of their stream and of {@code enriched}. */
    public record OfEvents(Total input, Total enriched) {}

    private final Transaction transaction;
    private final Map<String, TouchedRows> touched;
    private final Redaction redaction;

    public HashShifts(Transaction transaction, Map<String, TouchedRows> touched, Redaction redaction) {
        this.transaction = transaction;
        this.touched = touched;
        this.redaction = redaction;
    }

    /** The shift of an input's total in each of some cuts. */
    public Map<Cut, Total> ofInput(Input input, Set<Cut> cuts) {
        record Held(LongPredicate seqs, long until, Total shift) {}
        Map<Cut, Total> shifts = new HashMap<>();
        cuts.forEach(cut -> shifts.put(cut, new Total()));
        TouchedRows rows = touched.get(input.name());
        if (rows == null) {
            return shifts;
        }
        List<Held> held = new ArrayList<>();
        shifts.forEach((cut, shift) -> held.add(new Held(
                SeqRanges.read(transaction, Cuts.seqs(transaction, input, cut))::contains, cut.until(), shift)));
        UnaryOperator<byte[]> redacted = redaction.of(input);
        TouchedRows.preferScans(transaction);
        transaction
                .copyOut("select " + inputRow(input) + " from " + rows.table() + " as i where " + rows.condition())
                .forEach(row -> {
                    Total shift = shift(row, redacted.apply(row));
                    long seq = InputRow.seq(row);
                    long arrivedAt = InputRow.arrivedAt(row);
                    for (Held cut : held) {
                        if (arrivedAt <= cut.until && cut.seqs.test(seq)) {
                            cut.shift.add(shift);
                        }
                    }
                });
        return shifts;
    }

    private static String inputRow(Input input) {
        return input.columns().stream()
                .map(column -> "i." + Sql.name(column.name()))
                .collect(joining(", ", "", ", i._arrived_at, i._seq"));
    }

    private static Total shift(byte[] stored, byte[] erased) {
        Total shift = new Total();
        Total before = new Total();
        shift.addRow(erased, erased.length);
        before.addRow(stored, stored.length);
        shift.subtract(before);
        return shift;
    }

    /** By segment, for those that have a touched event. The erasure must leave all that they store as it is. */
    public Map<Integer, OfEvents> ofSegments(PipelineVersion version, Set<Integer> segmentIds) {
        Map<Integer, OfEvents> shifts = new HashMap<>();
        Input stream = version.pipeline().from();
        TouchedRows rows = touched.get(stream.name());
        if (rows == null) {
            return shifts;
        }
        EventRows events = Layout.of(version).events();
        List<ResultColumn> hashed = version.pipeline().plan().columns(Relation.ENRICHED).stream()
                .filter(ResultColumn::counted)
                .toList();
        List<ResultColumn> stored = Stream.concat(
                        Stream.of(events.system(Role.OUTCOME)), hashed.stream().filter(column -> !column.isInput()))
                .toList();
        String condition = rows.condition()
                + segmentIds.stream().map(String::valueOf).collect(joining(",", " and r._segment = any ('{", "}')"));
        Set<String> enriching = Stream.of(Outcome.values())
                .filter(Outcome::reachedOperator)
                .map(Words::of)
                .collect(Collectors.toSet());
        UnaryOperator<byte[]> redacted = redaction.of(stream);
        Total scratch = new Total();
        RowHasher hasher = new RowHasher(hashed, scratch);
        int fields = stream.columns().size() + 2;
        TouchedRows.preferScans(transaction);
        transaction
                .copyOut(events.selectWithInput(inputRow(stream) + ", r._segment::bigint", stored, condition))
                .forEach(row -> {
                    int end = RowReader.offsetOf(row, Short.BYTES, fields);
                    byte[] before = ByteBuffer.wrap(Arrays.copyOf(row, end))
                            .putShort((short) fields)
                            .array();
                    byte[] after = redacted.apply(before);
                    RowReader rest = new RowReader(row, end);
                    OfEvents shift = shifts.computeIfAbsent(
                            (int) rest.readLong(), first -> new OfEvents(new Total(), new Total()));
                    shift.input.add(shift(before, after));
                    if (enriching.contains((String) rest.readPresent(Type.TEXT))) {
                        hasher.add(RowReader.atField(before, 0), RowReader.at(row, end, 2));
                        shift.enriched.subtract(scratch);
                        scratch.clear();
                        hasher.add(RowReader.atField(after, 0), RowReader.at(row, end, 2));
                        shift.enriched.add(scratch);
                        scratch.clear();
                    }
                });
        return shifts;
    }
}
