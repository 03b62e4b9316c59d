package dev.tidemark.app;

import dev.tidemark.audit.Diff;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.Run;
import dev.tidemark.store.audit.DiffReader;
import dev.tidemark.store.audit.RunView;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Says how two runs of a pipeline differ, and why. */
public final class CompareRuns {
    private final Application app;

    public CompareRuns(Application app) {
        this.app = app;
    }

    /** Where no pipeline is named, {@code current} and {@code previous} mean that of the other run. */
    public Diff compare(RunReference before, RunReference after, Diff.Request request) {
        return app.database.read(transaction -> Diff.of(
                transaction,
                before.resolveBeside(transaction, after),
                after.resolveBeside(transaction, before),
                request));
    }

    /** The groups by which the differences of two runs can be chosen. It fails if they cannot be compared. */
    public List<String> groups(Run before, Run after) {
        return app.database.read(transaction -> new DiffReader(
                        transaction, RunView.kept(transaction, before), RunView.kept(transaction, after))
                .groups());
    }

    /** One page of the rows that differ. */
    public List<QueryResult.Row> page(RunReference before, RunReference after, BigDecimal tolerance, Paging paging) {
        List<QueryResult.Row> rows = new ArrayList<>();
        AtomicLong seen = new AtomicLong();
        app.database.inSnapshot(transaction -> new DiffReader(
                        transaction,
                        RunView.kept(transaction, before.resolve(transaction)),
                        RunView.kept(transaction, after.resolve(transaction)))
                .differences(tolerance, 0, row -> {
                    long position = seen.getAndIncrement();
                    if (position >= paging.offset() && position <= paging.end()) {
                        rows.add(row);
                    }
                }));
        return rows;
    }
}
