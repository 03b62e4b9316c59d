package dev.tidemark.store.erasure;

import static dev.tidemark.store.generated.Tables.ERASED_ROWS;
import static dev.tidemark.store.generated.Tables.INPUT_COLUMNS;
import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Personal;
import dev.tidemark.definition.Type;
import dev.tidemark.model.Cut;
import dev.tidemark.row.Arrival;
import dev.tidemark.row.RowReader;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jooq.impl.DSL;

/**
 * The rows of one input that an erasure touches.
 *
 * @param first the earliest of them in arrival order
 * @param personal what becomes of their columns. Rows that are deleted count as losing every column that can name
 *     someone.
 */
public record TouchedRows(
        int erasureId, String input, long count, long lowestSeq, long highestSeq, Arrival first, Personal personal) {
    /** By input, for the inputs in which the erasure touches any row. */
    public static Map<String, TouchedRows> of(Transaction transaction, int erasureId) {
        return transaction
                .sql()
                .select(
                        ERASED_ROWS.INPUT,
                        ERASED_ROWS.ROW_COUNT,
                        ERASED_ROWS.FIRST_ARRIVAL,
                        ERASED_ROWS.FIRST_SEQ,
                        ERASED_ROWS.SUBJECT,
                        ERASED_ROWS.RECOMPUTED,
                        ERASED_ROWS.EMPTIED,
                        DSL.field("lower(seqs)", Long.class),
                        DSL.field("upper(seqs) - 1", Long.class))
                .from(ERASED_ROWS)
                .where(ERASED_ROWS.ERASURE_ID.eq(erasureId))
                .orderBy(ERASED_ROWS.INPUT)
                .fetchMap(
                        ERASED_ROWS.INPUT,
                        row -> new TouchedRows(
                                erasureId,
                                row.value1(),
                                row.value2(),
                                row.value8(),
                                row.value9(),
                                new Arrival(Micros.of(row.value3()), row.value4()),
                                new Personal(row.value5(), List.of(row.value6()), List.of(row.value7()))));
    }

    String table() {
        return "tidemark_in." + Sql.name(input);
    }

    /** A subquery for their {@code _seq}. The union unpacks the stored value once, and not again for each row. */
    String seqs() {
        return "(select seqs + '{}' from tidemark_store.erased_rows where erasure_id = " + erasureId + " and input = "
                + Sql.literal(input) + ")";
    }

    /**
     * The condition that a row {@code i} of the input is one of them, while the erasure is pending. A subject's rows
     * are scattered, and a join finds those several times faster than a search in so many ranges.
     */
    String condition() {
        return bounds()
                + (personal.subject() == null
                        ? " and i._seq <@ " + seqs()
                        : " and i._seq in (select seq from tidemark_store.pseudonyms where input = "
                                + Sql.literal(input) + ")");
    }

    /** The condition that a row {@code i} lies between the first and the last of them, which its index can serve. */
    String bounds() {
        return "i._seq between " + lowestSeq + " and " + highestSeq;
    }

    /** A subquery for the ledger's entries that have any of them. Only an entry with gaps needs the slow test. */
    String entries() {
        return "(select * from tidemark_store.ledger where input = " + Sql.literal(input)
                + " and case when int8range(first_seq, last_seq, '[]') && " + seqs()
                + " then row_count > last_seq - first_seq or seqs && " + seqs() + " end)";
    }

    /**
     * Prepares a transaction for joins with them. A probe of a block-range index reads many pages, so one for each row
     * would be slower than a scan.
     */
    static void preferScans(Transaction transaction) {
        transaction.execute("set local enable_nestloop = off; set local jit = off; set local work_mem = '64MB'");
    }

    /** SQL for the new value of each of {@link Personal#replaced}, over a row {@code p} of the table of pseudonyms. */
    List<String> newValues(Transaction transaction) {
        Map<String, String> types = transaction
                .sql()
                .select(INPUT_COLUMNS.NAME, INPUT_COLUMNS.TYPE)
                .from(INPUT_COLUMNS)
                .where(INPUT_COLUMNS.INPUT.eq(input))
                .fetchMap(INPUT_COLUMNS.NAME, INPUT_COLUMNS.TYPE);
        List<String> names = personal.replaced();
        return IntStream.range(0, names.size())
                .mapToObj(i -> "p.cells[" + (i + 1) + "]::"
                        + Type.named(requireNonNull(types.get(names.get(i))))
                                .orElseThrow()
                                .sql())
                .toList();
    }

    /** Tells the cuts that have any of them. For a cut with an {@code until}, it may err towards yes. */
    public Predicate<Cut> heldBy(Transaction transaction) {
        record Held(long fromCut, long untilCut, long firstArrival) {}
        List<Held> spans = new ArrayList<>();
        transaction
                .copyOut(
                        "select e.cut_id, coalesce(v.cut_id, " + Long.MAX_VALUE + "), min(first_arrival) from "
                                + entries()
                                + " as e left join tidemark_store.voids as v using (load_id) where e.cut_id is not null group by 1, 2")
                .forEach(row -> {
                    RowReader in = RowReader.atField(row, 0);
                    spans.add(new Held(in.readLong(), in.readLong(), in.readTime()));
                });
        return cut -> first.arrivedAt() <= cut.until()
                && spans.stream()
                        .anyMatch(held -> held.fromCut <= cut.id()
                                && cut.id() < held.untilCut
                                && held.firstArrival <= cut.until());
    }
}
