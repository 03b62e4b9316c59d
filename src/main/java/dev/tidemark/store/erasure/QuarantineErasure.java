package dev.tidemark.store.erasure;

import static dev.tidemark.store.generated.Tables.LOADS;
import static dev.tidemark.store.generated.Tables.QUARANTINE;

import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Quarantine;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.JSON;
import org.jooq.impl.DSL;

/** Empties quarantined rows. Each stays as a line with no cells, so that a load's counts still add up. */
public final class QuarantineErasure {
    private final DSLContext sql;
    private final int erasureId;

    public QuarantineErasure(Transaction transaction, int erasureId) {
        sql = transaction.sql();
        this.erasureId = erasureId;
    }

    public boolean hasRows() {
        return sql.fetchExists(QUARANTINE, QUARANTINE.ERASURE_ID.isNull());
    }

    /**
     * Tests the rows of every input, voided loads too. The test is given the input's name. Returns how many it chose.
     */
    public long emptyIf(BiPredicate<String, Quarantine.Entry> test) {
        Map<Long, List<Long>> chosen = new HashMap<>();
        try (var rows = sql.select(
                        QUARANTINE.LOAD_ID,
                        QUARANTINE.POSITION,
                        LOADS.INPUT,
                        QUARANTINE.LINE,
                        QUARANTINE.REASONS,
                        QUARANTINE.CONTENT.cast(String.class))
                .from(QUARANTINE.join(LOADS).on(LOADS.LOAD_ID.eq(QUARANTINE.LOAD_ID)))
                .where(QUARANTINE.ERASURE_ID.isNull())
                .fetchSize(100)
                .fetchLazy()) {
            for (var row : rows) {
                if (test.test(row.value3(), new Quarantine.Entry(row.value4(), List.of(row.value5()), row.value6()))) {
                    chosen.computeIfAbsent(row.value1(), first -> new ArrayList<>())
                            .add(row.value2());
                }
            }
        }
        return chosen.entrySet().stream()
                .mapToLong(load -> empty(QUARANTINE
                        .LOAD_ID
                        .eq(load.getKey())
                        .and(QUARANTINE.POSITION.eq(DSL.any(load.getValue().toArray(Long[]::new))))))
                .sum();
    }

    /** Empties the rows that were set aside before a time. Their own times cannot be trusted. */
    public long emptyOlder(List<String> inputs, Instant time) {
        return empty(QUARANTINE.LOAD_ID.in(
                DSL.select(LOADS.LOAD_ID).from(LOADS).where(LOADS.INPUT.in(inputs), LOADS.LOADED_AT.lt(time))));
    }

    public long emptyLoad(long loadId) {
        return empty(QUARANTINE.LOAD_ID.eq(loadId));
    }

    private long empty(Condition rows) {
        return sql.update(QUARANTINE)
                .set(QUARANTINE.CONTENT, JSON.valueOf("{}"))
                .set(QUARANTINE.REASONS, new String[] {"emptied by erasure " + erasureId})
                .set(QUARANTINE.ERASURE_ID, erasureId)
                .where(rows, QUARANTINE.ERASURE_ID.isNull())
                .execute();
    }
}
