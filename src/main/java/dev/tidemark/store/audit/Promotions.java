package dev.tidemark.store.audit;

import dev.tidemark.model.Run;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Runs;
import java.util.Optional;

/** Makes runs current. */
public final class Promotions {
    private Promotions() {}

    /** Makes a run its pipeline's current one, if it is not, and logs that with the windows that it restates. */
    public static void promote(Transaction transaction, Run run, String reason) {
        Runs runs = new Runs(transaction);
        runs.holdResults(run);
        Optional<Restatements> restatements = Restatements.ofPromoting(transaction, run);
        runs.makeCurrent(run, reason).ifPresent(id -> restatements.ifPresent(found -> found.record(id)));
    }
}
