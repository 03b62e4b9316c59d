package dev.tidemark.store.audit;

import dev.tidemark.TidemarkException;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.ResultViews;

/** What the connected role may see. */
public final class Access {
    private Access() {}

    /** Whether it may read the tables behind the views, as their owner may. */
    public static boolean seesTables(Transaction transaction) {
        return transaction.execute("select where has_table_privilege('tidemark_store.state_blocks', 'select')");
    }

    public static boolean mayRead(Transaction transaction, String pipeline) {
        return transaction.execute("select where has_schema_privilege(to_regnamespace("
                + Sql.literal(ResultViews.schema(pipeline)) + "), 'usage') is not false");
    }

    public static void requireRead(Transaction transaction, String pipeline) {
        if (!mayRead(transaction, pipeline)) {
            throw TidemarkException.input("This role may not read the pipeline " + pipeline
                    + ". The database's owner can allow that with 'tidemark grant ROLE --read " + pipeline + "'.");
        }
    }
}
