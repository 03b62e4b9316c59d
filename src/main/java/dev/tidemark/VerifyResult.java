package dev.tidemark;

import dev.tidemark.audit.Verification;
import java.util.List;

/** Whether a run's stored inputs and results are still what they were. */
public final class VerifyResult {
    private final Verification verification;

    VerifyResult(Verification verification) {
        this.verification = verification;
    }

    /** Whether every table and view has the hash that the run recorded, and those hashes still give its fingerprint. */
    public boolean isIntact() {
        return verification.isIntact();
    }

    /** The tables and views that have changed, by their names in SQL. */
    public List<String> changedRelations() {
        return verification.checks().stream()
                .filter(check -> !check.intact())
                .map(Verification.Check::relation)
                .toList();
    }

    /** Whether the run's results were pruned, so that only its inputs could be checked. */
    public boolean isPruned() {
        return verification.run().isPruned();
    }

    @Override
    public String toString() {
        return isIntact() ? "intact" : "changed: " + changedRelations();
    }
}
