package dev.tidemark.app;

import dev.tidemark.model.Run;
import dev.tidemark.store.catalog.Retention;

/** Names a run, which also keeps it from being pruned. Each method returns the run's id. */
public final class LabelRun {
    private final Application app;

    public LabelRun(Application app) {
        this.app = app;
    }

    public int add(RunReference reference, String label) {
        return app.database.call(transaction -> {
            Run run = reference.resolve(transaction);
            new Retention(transaction).label(run, label);
            return run.id();
        });
    }

    public int remove(String label) {
        return app.database.call(transaction -> new Retention(transaction).unlabel(label));
    }
}
