package dev.tidemark.server.page;

import dev.tidemark.app.Application;
import dev.tidemark.app.CompareRuns;
import dev.tidemark.app.ReadStatus;
import dev.tidemark.app.RunReference;
import dev.tidemark.audit.Diff;
import dev.tidemark.model.Run;
import dev.tidemark.model.WindowFilter;
import java.math.BigDecimal;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Keeps the diff that was asked for last, so that turning its pages does not compare the runs again. */
final class LastDiff {
    static final int MAX_ROWS = 2000;

    private final Semaphore comparisons = new Semaphore(2);
    private volatile @Nullable Kept last;

    /** An erasure can change the rows that a diff quotes without changing a fingerprint. */
    private record Kept(Diff diff, WindowFilter filter, int erasures) {}

    Diff of(Application app, Run before, Run after, WindowFilter filter, boolean withEvents) {
        int erasures = new ReadStatus(app).erasuresApplied();
        Kept kept = last;
        Diff diff =
                kept == null || kept.erasures() != erasures || !kept.filter().equals(filter) ? null : kept.diff();
        if (diff == null
                || !diff.before().run().equals(before)
                || !diff.after().run().equals(after)
                || (withEvents && diff.events() == null)) {
            if (!comparisons.tryAcquire()) {
                throw new PageFailure(429, "The server is busy with other diffs. Try again when one has ended.");
            }
            try {
                diff = new CompareRuns(app)
                        .compare(
                                RunReference.of(before.id()),
                                RunReference.of(after.id()),
                                new Diff.Request(BigDecimal.ZERO, withEvents, MAX_ROWS, filter));
                last = new Kept(diff, filter, erasures);
            } finally {
                comparisons.release();
            }
        }
        return diff;
    }
}
