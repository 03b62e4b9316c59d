package dev.tidemark.app;

import dev.tidemark.model.Run;
import dev.tidemark.model.RunReport;
import dev.tidemark.store.audit.Promotions;
import dev.tidemark.store.catalog.RunReports;
import dev.tidemark.store.catalog.Runs;
import org.jspecify.annotations.Nullable;

/** Makes a run current by hand: to overrule a blocking check, or to roll back. It is logged in {@code tidemark.promotions}. */
public final class Promote {
    private final Application app;

    public Promote(Application app) {
        this.app = app;
    }

    public RunReport promote(RunReference reference, @Nullable String reason) {
        app.finishErasure();
        return app.database.call(transaction -> {
            Run run = reference.resolve(transaction);
            String how = run.status() == Run.Status.BLOCKED ? "by hand, over a blocking check" : "by hand";
            Promotions.promote(transaction, run, reason == null ? how : how + ": " + reason);
            return RunReports.read(transaction, new Runs(transaction).get(run.id()));
        });
    }
}
