package dev.tidemark.store.input;

import static dev.tidemark.store.generated.Tables.CUTS;
import static dev.tidemark.store.generated.Tables.LEDGER;
import static dev.tidemark.store.generated.Tables.VOIDS;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.model.Cut;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * Takes cuts, and gives the SQL condition for the ledger entries that a cut includes.
 *
 * <p>Taking a cut stamps its id on every committed ledger entry and void that has none yet. Cut N includes the entries
 * stamped N or lower, except those whose load has a void stamped N or lower.
 *
 * <p>For example, producer A inserts {@code _seq} 1 to 10 and has not committed, while B inserts 11 to 20 and commits.
 * Cut 7 stamps only B's entry. A then commits, and cut 8 stamps its entry. Cut 7 still means rows 11 to 20, which a
 * rule such as "all rows up to 20" could not guarantee.
 */
public final class Cuts {
    private Cuts() {}

    /**
     * Takes a new cut. Entries and voids are stamped by a single statement, and so in a single snapshot: the rows and
     * voids of one transaction always fall in the same cut. This waits for any other cut that is being taken, but never
     * for a producer.
     */
    public static Cut take(Transaction transaction) {
        transaction.execute("select pg_advisory_xact_lock(hashtextextended('tidemark cut', 0))");
        DSLContext sql = transaction.sql();
        long id = sql.insertInto(CUTS)
                .defaultValues()
                .returningResult(CUTS.CUT_ID)
                .fetchSingle()
                .value1();
        sql.with("voided")
                .as(sql.update(VOIDS)
                        .set(VOIDS.CUT_ID, id)
                        .where(VOIDS.CUT_ID.isNull())
                        .returningResult(VOIDS.LOAD_ID))
                .update(LEDGER)
                .set(LEDGER.CUT_ID, id)
                .where(LEDGER.CUT_ID.isNull())
                .execute();
        return new Cut(id, Micros.FOREVER);
    }

    /**
     * The condition that an entry belongs to one cut and not to another. A later cut has the entries stamped since, and
     * an earlier cut has those voided since. Either way an index finds them, however long the ledger is.
     */
    static Condition holdsEntryAlone(Cut cut, Cut other) {
        return holdsEntry(cut)
                .and(
                        cut.id() > other.id()
                                ? LEDGER.CUT_ID.gt(other.id())
                                : LEDGER.LOAD_ID.eq(DSL.any(DSL.array(DSL.select(VOIDS.LOAD_ID)
                                        .from(VOIDS)
                                        .where(VOIDS.CUT_ID.gt(cut.id()), VOIDS.CUT_ID.le(other.id()))))));
    }

    /** A subquery for an input's rows in a cut. */
    public static String rows(Transaction transaction, Input input, Cut cut) {
        return "(select * from " + Sql.table(input) + " where " + holdsRow(transaction, input, cut) + ")";
    }

    /** A subquery for the rows of an input that a new cut would have. */
    public static String unvoidedRows(Transaction transaction, Input input) {
        Condition isVoided = LEDGER.LOAD_ID.in(DSL.select(VOIDS.LOAD_ID).from(VOIDS));
        return "(select * from " + Sql.table(input) + " where (" + isIn(transaction, input, isVoided)
                + ") is not true)";
    }

    /** SQL for the condition that a row of an input is in a cut. */
    public static String holdsRow(Transaction transaction, Input input, Cut cut) {
        return isIn(transaction, input, holdsEntry(cut)) + " and _arrived_at <= " + Sql.time(cut.until());
    }

    /** SQL for the condition that a row of the table {@code ledger} may have rows of an input in a cut. */
    public static String holdsEntry(Transaction transaction, Input input, Cut cut) {
        return transaction.sql().renderInlined(LEDGER.INPUT.eq(input.name()).and(holdsEntry(cut)))
                + " and first_arrival <= " + Sql.time(cut.until());
    }

    private static String isIn(Transaction transaction, Input input, Condition entries) {
        return "_seq <@ " + seqs(transaction, input, entries);
    }

    /** A subquery for the {@code _seq} of an input's rows in a cut, without regard to {@code until}. */
    public static String seqs(Transaction transaction, Input input, Cut cut) {
        return seqs(transaction, input, holdsEntry(cut));
    }

    private static String seqs(Transaction transaction, Input input, Condition entries) {
        var seqs = DSL.select(DSL.field("range_agg(seqs)")).from(LEDGER).where(LEDGER.INPUT.eq(input.name()), entries);
        return "(" + transaction.sql().renderInlined(seqs) + ")";
    }

    /** The condition that a ledger entry belongs to the cut. It ignores {@code until}, and is never NULL. */
    static Condition holdsEntry(Cut cut) {
        return LEDGER.CUT_ID
                .isNotNull()
                .and(LEDGER.CUT_ID.le(cut.id()))
                .andNotExists(
                        DSL.selectOne().from(VOIDS).where(VOIDS.LOAD_ID.eq(LEDGER.LOAD_ID), VOIDS.CUT_ID.le(cut.id())));
    }
}
