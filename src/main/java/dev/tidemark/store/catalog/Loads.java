package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.LEDGER;
import static dev.tidemark.store.generated.Tables.LOADS;
import static dev.tidemark.store.generated.Tables.SNAPSHOTS;
import static dev.tidemark.store.generated.Tables.VOIDS;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import dev.tidemark.model.Load;
import dev.tidemark.store.Encoding;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.generated.tables.records.LoadsRecord;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The list of loads, and their voids. */
public final class Loads {
    private static final int MAX_LOCKS = 32;

    private final Transaction transaction;
    private final DSLContext sql;

    public Loads(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql();
    }

    /**
     * Takes a lock for each content hash, so that two concurrent loads of the same file cannot both store it. The locks
     * are taken in sorted order to avoid deadlocks. PostgreSQL's lock table is small, so a load of many files locks the
     * whole input instead.
     */
    public void lockContents(Input input, List<String> hashes) {
        String whole = "tidemark load " + input.name();
        transaction.execute(
                hashes.size() > MAX_LOCKS
                        ? lock("", whole)
                        : hashes.stream()
                                .sorted()
                                .map(hash -> lock("", whole + " " + hash))
                                .collect(joining("", lock("_shared", whole), "")));
    }

    private static String lock(String mode, String name) {
        return "select pg_advisory_xact_lock" + mode + "(hashtextextended(" + Sql.literal(name) + ", 0));";
    }

    /**
     * Finds the first load of the same content that is not voided. A load whose rows all went to the quarantine does
     * not count, so that its file can be loaded again.
     *
     * @param snapshot the time that the load must have been a snapshot of, if any
     */
    public Optional<Long> find(Input input, String contentHash, @Nullable String sheet, @Nullable Instant snapshot) {
        return sql.select(LOADS.LOAD_ID)
                .from(LOADS)
                .where(LOADS.INPUT.eq(input.name()), LOADS.CONTENT_HASH.eq(contentHash))
                .and(LOADS.SHEET.isNotDistinctFrom(storable(sheet)))
                .and(LOADS.ROW_COUNT.gt(0L).or(LOADS.QUARANTINED.eq(0L)))
                .andNotExists(DSL.selectOne().from(VOIDS).where(VOIDS.LOAD_ID.eq(LOADS.LOAD_ID)))
                .and(
                        snapshot == null
                                ? DSL.noCondition()
                                : LOADS.LOAD_ID.in(DSL.select(SNAPSHOTS.LOAD_ID)
                                        .from(SNAPSHOTS)
                                        .where(SNAPSHOTS.INPUT.eq(input.name()), SNAPSHOTS.TAKEN_AT.eq(snapshot))))
                .orderBy(LOADS.LOAD_ID)
                .limit(1)
                .fetchOptional(LOADS.LOAD_ID);
    }

    /**
     * Records a load and returns its id. The rows must have been stored by this transaction's latest statement on an
     * input, because that statement's ledger entry is the one that is linked to the load.
     */
    public long record(Input input, Load.Origin origin, long rows, long quarantined) {
        long id = insert(input.name(), origin, rows, quarantined);
        if (rows > 0) {
            linkLatestStatement(id);
        }
        return id;
    }

    /** Adds to a load the rows, at least one, that this transaction's latest statement on an input stored. */
    public void extend(long id, long rows) {
        linkLatestStatement(id);
        sql.update(LOADS)
                .set(LOADS.ROW_COUNT, LOADS.ROW_COUNT.plus(rows))
                .where(LOADS.LOAD_ID.eq(id))
                .execute();
    }

    private void linkLatestStatement(long id) {
        sql.update(LEDGER)
                .set(LEDGER.LOAD_ID, id)
                .where(LEDGER.ENTRY_ID.eq(
                        DSL.field("(select currval('tidemark_store.ledger_entry_id_seq'))", Long.class)))
                .execute();
    }

    long insert(String input, Load.Origin origin, long rows, long quarantined) {
        return sql.insertInto(LOADS)
                .set(LOADS.INPUT, input)
                .set(LOADS.FILE, storable(origin.file()))
                .set(LOADS.SHEET, storable(origin.sheet()))
                .set(LOADS.FORMAT, origin.format())
                .set(LOADS.READ_WITH, origin.readWith())
                .set(LOADS.CONTENT_HASH, origin.contentHash())
                .set(LOADS.ROW_COUNT, rows)
                .set(LOADS.QUARANTINED, quarantined)
                .returningResult(LOADS.LOAD_ID)
                .fetchSingle()
                .value1();
    }

    private @Nullable String storable(@Nullable String name) {
        return name == null ? null : Encoding.of(transaction).escape(name);
    }

    /** Whether an input has a capture that is not voided. */
    public boolean hasCapture(Input input) {
        return sql.fetchExists(
                LOADS,
                LOADS.INPUT.eq(input.name()),
                LOADS.FORMAT.eq("capture"),
                DSL.notExists(DSL.selectOne().from(VOIDS).where(VOIDS.LOAD_ID.eq(LOADS.LOAD_ID))));
    }

    public Load get(long id) {
        LoadsRecord load = sql.fetchOptional(LOADS, LOADS.LOAD_ID.eq(id))
                .orElseThrow(
                        () -> TidemarkException.input("There is no load " + id + ". 'tidemark loads' lists them."));
        return new Load(
                id,
                load.getInput(),
                new Load.Origin(
                        load.getFile(), load.getSheet(), load.getFormat(), load.getReadWith(), load.getContentHash()),
                load.getRowCount(),
                load.getQuarantined(),
                sql.fetchExists(VOIDS, VOIDS.LOAD_ID.eq(id)));
    }

    /** Leaves a load out of later cuts. False if it was voided already. */
    public boolean markVoid(Load load) {
        return sql.insertInto(VOIDS, VOIDS.LOAD_ID)
                        .values(load.id())
                        .onConflictDoNothing()
                        .execute()
                == 1;
    }

    /** Voids the load that a new one replaces. If two commands replace the same load at once, one of them fails. */
    public void replace(Input input, long id) {
        Load load = get(id);
        if (!load.input().equals(input.name())) {
            throw TidemarkException.input("Load " + id + " went into " + load.input() + ", not " + input.name()
                    + ". Check its number with 'tidemark loads', or undo it with 'tidemark void " + id + "'.");
        }
        if (!markVoid(load)) {
            throw TidemarkException.input("Load " + id + " is voided already, and may have been replaced. Check with"
                    + " 'tidemark loads', and then load without --replace.");
        }
    }
}
