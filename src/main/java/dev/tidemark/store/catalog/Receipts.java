package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.DROPS;
import static dev.tidemark.store.generated.Tables.IDEMPOTENCY_KEYS;

import dev.tidemark.definition.Input;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.IdempotencyKeysRecord;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores the idempotency keys of HTTP appends, and the counts of rows that were dropped under overload. */
public final class Receipts {
    /** Stands for the hash of a batch from which something was erased. Any batch with its key is then a repeat. */
    public static final String ERASED = "";

    /**
     * What became of the batch that a key was first used for.
     *
     * @param loadId none if it was dropped
     * @param routed whether it went to the quarantine under overload
     */
    public record Receipt(String contentHash, @Nullable Long loadId, boolean routed, long dropped) {}

    private final Transaction transaction;
    private final Input input;

    public Receipts(Transaction transaction, Input input) {
        this.transaction = transaction;
        this.input = input;
    }

    /**
     * Locks an idempotency key until the transaction ends, and returns its receipt if it was used before. Concurrent
     * requests with the same key therefore run one after the other.
     */
    public Optional<Receipt> claim(String key) {
        transaction.execute("select pg_advisory_xact_lock(hashtextextended("
                + Sql.literal("tidemark key " + input.name() + " " + key) + ", 0))");
        return transaction
                .sql()
                .fetchOptional(
                        IDEMPOTENCY_KEYS,
                        IDEMPOTENCY_KEYS.INPUT.eq(input.name()).and(IDEMPOTENCY_KEYS.KEY.eq(key)))
                .map(row -> new Receipt(row.getContentHash(), row.getLoadId(), row.getRouted(), row.getDropped()));
    }

    public void keep(String key, Receipt receipt) {
        transaction
                .sql()
                .executeInsert(new IdempotencyKeysRecord(
                        input.name(),
                        key,
                        receipt.contentHash(),
                        receipt.loadId(),
                        receipt.routed(),
                        receipt.dropped()));
    }

    public void countDropped(long rows) {
        transaction
                .sql()
                .insertInto(DROPS, DROPS.INPUT, DROPS.ROW_COUNT)
                .values(input.name(), rows)
                .execute();
    }
}
