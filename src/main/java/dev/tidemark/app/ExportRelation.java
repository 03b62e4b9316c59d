package dev.tidemark.app;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.audit.ParquetExport;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.catalog.RunReports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Reads one relation of a run, in order and from one snapshot. */
public final class ExportRelation {
    private final Application app;

    public ExportRelation(Application app) {
        this.app = app;
    }

    /** What was written. */
    public record Exported(int runId, Relation relation, long rows) {}

    public Exported send(RunReference run, String relation, RowReceiver receiver) {
        return export(run, relation, (transaction, view, found) -> view.send(transaction, found, receiver));
    }

    public Exported writeParquet(RunReference run, String relation, Path file) throws IOException {
        try {
            return export(
                    run, relation, (transaction, view, found) -> ParquetExport.write(transaction, view, found, file));
        } catch (UncheckedIOException failure) {
            throw requireNonNull(failure.getCause());
        }
    }

    public QueryResult page(RunReference run, Relation relation, Paging paging) {
        return app.database.read(transaction ->
                RunView.kept(transaction, run.resolve(transaction)).page(transaction, relation, paging));
    }

    private interface Writer {
        void write(Transaction transaction, RunView view, Relation relation) throws IOException;
    }

    private Exported export(RunReference run, String name, Writer writer) {
        return app.database.read(transaction -> {
            RunView view = RunView.kept(transaction, run.resolveInPipeline(transaction));
            Relation relation = relation(view, name);
            RunView.preferHashJoins(transaction);
            try {
                writer.write(transaction, view, relation);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            int runId = view.run().id();
            return new Exported(
                    runId, relation, RunReports.totals(transaction, runId).rowsIn(relation));
        });
    }

    private static Relation relation(RunView view, String name) {
        List<String> known = view.relations().stream().map(Relation::toString).toList();
        if (!known.contains(name)) {
            throw TidemarkException.input(
                    "Run " + view.run().id() + " of " + view.run().pipeline() + " has no relation " + Words.quote(name)
                            + ". " + Words.suggest(name, known));
        }
        return Relation.valueOf(name.toUpperCase(Locale.ROOT));
    }
}
