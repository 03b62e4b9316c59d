package dev.tidemark.store.catalog;

import static dev.tidemark.store.generated.Tables.LEDGER;
import static dev.tidemark.store.generated.Tables.LOADS;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Load;
import dev.tidemark.store.Transaction;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** The statements with which producers have stored rows. Each has a number, which {@code tidemark.inserts} shows. */
public final class Inserts {
    private Inserts() {}

    /**
     * Groups the statements numbered {@code first} to {@code last} into a load, because only a load can be voided.
     *
     * @param input the input whose statements are meant; may be null if the range has statements of only one
     * @return that load; if they are all voided already, the load of the first
     */
    public static Load asLoad(Transaction transaction, long first, long last, @Nullable String input) {
        DSLContext sql = transaction.sql();
        String name = name(first, last);
        // Take the lock that cuts take. A cut updates the same ledger entries in another order, which could deadlock.
        transaction.execute("select pg_advisory_xact_lock(hashtextextended('tidemark cut', 0))");
        var entries = sql.select(LEDGER.ENTRY_ID, LEDGER.INPUT, LEDGER.ROW_COUNT, LEDGER.LOAD_ID)
                .from(LEDGER.leftJoin(LOADS).on(LOADS.LOAD_ID.eq(LEDGER.LOAD_ID)))
                .where(
                        LEDGER.ENTRY_ID.between(first, last),
                        LEDGER.LOAD_ID.isNull().or(LOADS.FORMAT.eq("insert")))
                .and(input == null ? DSL.noCondition() : LEDGER.INPUT.eq(input))
                .orderBy(LEDGER.ENTRY_ID)
                .fetch();
        List<String> inputs =
                entries.getValues(LEDGER.INPUT).stream().distinct().sorted().toList();
        if (inputs.size() != 1) {
            throw TidemarkException.input(
                    inputs.isEmpty()
                            ? "Nothing was stored" + (input == null ? "" : " in " + Words.quote(input)) + " by " + name
                                    + ". 'tidemark loads --inserts' lists them."
                            : "The " + name + " went into " + String.join(" and ", inputs)
                                    + ". Name one with --input.");
        }
        Loads loads = new Loads(transaction);
        var loose = entries.stream().filter(entry -> entry.value4() == null).toList();
        if (loose.isEmpty()) {
            return loads.get(entries.get(0).value4());
        }
        long rows = loose.stream().mapToLong(entry -> entry.value3()).sum();
        String voided = name(loose.get(0).value1(), loose.get(loose.size() - 1).value1());
        long id = loads.insert(inputs.get(0), new Load.Origin(voided, null, "insert", "", null), rows, 0);
        sql.update(LEDGER)
                .set(LEDGER.LOAD_ID, id)
                .where(LEDGER.ENTRY_ID.eq(
                        DSL.any(loose.stream().map(entry -> entry.value1()).toArray(Long[]::new))))
                .execute();
        return loads.get(id);
    }

    private static String name(long first, long last) {
        return first == last ? "insert " + first : "inserts " + first + " to " + last;
    }
}
