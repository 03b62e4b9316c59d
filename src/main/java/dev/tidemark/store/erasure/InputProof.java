package dev.tidemark.store.erasure;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.model.Cut;
import dev.tidemark.model.Run;
import dev.tidemark.model.Total;
import dev.tidemark.row.InputRow;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.input.Cuts;
import dev.tidemark.store.input.Redaction;
import dev.tidemark.store.input.SeqRanges;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Checks that a rebuild has read what its run once read, apart from the erasure's own changes. Otherwise an erasure would
 * give new hashes to rows that someone had edited, and {@code verify} would no longer find the edit.
 *
 * <p>A total is a sum of row hashes. So the old total plus the touched rows as they will be must equal the new total plus
 * the touched rows as they are.
 */
public final class InputProof {
    /** What a run and its rebuild each counted of one input. */
    public record Reading(Run run, Input input, Total before, Total after) {}

    private InputProof() {}

    /** Fails if any reading does not add up. Call it before the inputs are changed. */
    public static void require(
            Transaction transaction, List<Reading> readings, Map<String, TouchedRows> touched, Redaction redaction) {
        readings.stream()
                .collect(Collectors.groupingBy(reading -> List.of(reading.input.name(), reading.input.columns())))
                .values()
                .forEach(alike -> {
                    Input input = alike.get(0).input;
                    Map<Cut, Sums> byCut = new HashMap<>();
                    TouchedRows rows = touched.get(input.name());
                    alike.forEach(reading ->
                            byCut.computeIfAbsent(reading.run.cut(), cut -> new Sums(transaction, input, cut)));
                    if (rows != null) {
                        UnaryOperator<byte[]> redacted = redaction.of(input);
                        transaction
                                .copyOut("select " + Sql.names(input.columns()) + ", _arrived_at, _seq from "
                                        + rows.table() + " where " + rows.condition())
                                .forEach(row -> {
                                    Total stored = hash(row);
                                    Total erased = hash(redacted.apply(row));
                                    byCut.values().forEach(sums -> sums.add(row, stored, erased));
                                });
                    }
                    alike.forEach(reading ->
                            requireNonNull(byCut.get(reading.run.cut())).require(reading));
                });
    }

    private static Total hash(byte[] row) {
        Total total = new Total();
        total.addRow(row, row.length);
        return total;
    }

    /** The touched rows of one cut. */
    private static final class Sums {
        private final SeqRanges seqs;
        private final long until;
        private final Total stored = new Total();
        private final Total erased = new Total();

        Sums(Transaction transaction, Input input, Cut cut) {
            seqs = SeqRanges.read(transaction, Cuts.seqs(transaction, input, cut));
            until = cut.until();
        }

        void add(byte[] row, Total asStored, Total asErased) {
            if (seqs.contains(InputRow.seq(row)) && InputRow.arrivedAt(row) <= until) {
                stored.add(asStored);
                erased.add(asErased);
            }
        }

        void require(Reading reading) {
            if (!sum(reading.before, erased).equals(sum(reading.after, stored))) {
                throw TidemarkException.system(
                        "tidemark_in." + reading.input.name() + " no longer holds what run " + reading.run.id()
                                + " read, and rebuilding the run would hide that. Restore the input from a backup, or prune the runs that 'tidemark verify' finds changed.");
            }
        }

        private static String sum(Total one, Total other) {
            Total sum = new Total();
            sum.add(one);
            sum.add(other);
            return sum.toString();
        }
    }
}
