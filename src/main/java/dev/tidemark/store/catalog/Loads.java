package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.LEDGER;
import static dev.tidemark.store.generated.Tables.LOADS;

import dev.tidemark.definition.Input;
import dev.tidemark.store.Transaction;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** The list of loaded files. */
public final class Loads {
    private final DSLContext sql;

    public Loads(Transaction transaction) {
        sql = transaction.sql();
    }

    /** Records the rows that this transaction's last statement on an input stored as one load, and gives its id. */
    public long record(Input input, String file, String contentHash, long rows) {
        long id = sql.insertInto(LOADS, LOADS.INPUT, LOADS.FILE, LOADS.CONTENT_HASH, LOADS.ROW_COUNT)
                .values(input.name(), file, contentHash, rows)
                .returningResult(LOADS.LOAD_ID)
                .fetchSingle()
                .value1();
        if (rows > 0) {
            sql.update(LEDGER)
                    .set(LEDGER.LOAD_ID, id)
                    .where(LEDGER.ENTRY_ID.eq(
                            DSL.field("(select currval('tidemark_store.ledger_entry_id_seq'))", Long.class)))
                    .execute();
        }
        return id;
    }
}
