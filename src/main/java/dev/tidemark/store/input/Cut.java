package dev.tidemark.store.input;

import static dev.tidemark.store.generated.Tables.CUTS;
import static dev.tidemark.store.generated.Tables.LEDGER;
import static dev.tidemark.store.generated.Tables.VOIDS;

import dev.tidemark.definition.Micros;
import dev.tidemark.store.Transaction;
import java.io.Serializable;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/**
 * The input rows that a run may see: those of the ledger's entries stamped with this cut or an earlier one.
 *
 * @param until the latest arrival that counts, or {@link Micros#FOREVER}
 */
public record Cut(long id, long until) implements Serializable {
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

    public Cut until(long arrival) {
        return new Cut(id, Math.min(until, arrival));
    }

    /** Whether a ledger entry is in this cut, {@link #until} apart. Never NULL. */
    Condition holdsEntry() {
        return LEDGER.CUT_ID
                .isNotNull()
                .and(LEDGER.CUT_ID.le(id))
                .andNotExists(DSL.selectOne().from(VOIDS).where(VOIDS.LOAD_ID.eq(LEDGER.LOAD_ID), VOIDS.CUT_ID.le(id)));
    }
}
