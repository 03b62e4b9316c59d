package dev.tidemark.store.input;

import static dev.tidemark.store.generated.Tables.CUTS;
import static dev.tidemark.store.generated.Tables.LEDGER;
import static dev.tidemark.store.generated.Tables.VOIDS;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.Cut;
import dev.tidemark.store.Transaction;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** Takes cuts, and says in SQL what one holds. */
public final class Cuts {
    private Cuts() {}

    /**
     * Takes a new cut. One statement, and so one snapshot, stamps all that is committed: a transaction's rows and
     * voids fall in one cut together. It waits for other cuts, and never for a writer.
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

    /** Whether a ledger entry is in a cut, whatever its {@code until}. Never NULL. */
    static Condition holdsEntry(Cut cut) {
        return LEDGER.CUT_ID
                .isNotNull()
                .and(LEDGER.CUT_ID.le(cut.id()))
                .andNotExists(
                        DSL.selectOne().from(VOIDS).where(VOIDS.LOAD_ID.eq(LEDGER.LOAD_ID), VOIDS.CUT_ID.le(cut.id())));
    }
}
