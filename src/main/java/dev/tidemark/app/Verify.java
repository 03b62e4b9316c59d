package dev.tidemark.app;

import dev.tidemark.audit.Verification;

/** Checks that a run's stored inputs and results still have the hashes that it recorded. */
public final class Verify {
    private final Application app;

    public Verify(Application app) {
        this.app = app;
    }

    public Verification verify(RunReference reference) {
        return app.database.read(transaction -> Verification.of(transaction, reference.resolve(transaction)));
    }
}
