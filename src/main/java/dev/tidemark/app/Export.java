package dev.tidemark.app;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.audit.ParquetExport;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Paging;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.RowReceiver;
import dev.tidemark.model.Run;
import dev.tidemark.plan.Book;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.DiffReader;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.audit.Selection;
import dev.tidemark.store.audit.Selections;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Runs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a view of a pipeline, a diff or an input, in order and from one snapshot. */
public final class Export {
    private static final List<String> DIFFS = List.of("diff", "diff_events");

    /**
     * What to read.
     *
     * @param owner a pipeline or an input
     * @param relation a view or a diff function of the pipeline; null for an input
     * @param run null means the current run or, for an input, all the rows that are not voided
     * @param since the older run of a diff; null means the previous one
     * @param pipeline for an input, whose run is meant
     */
    public record Request(
            String owner,
            @Nullable String relation,
            @Nullable String run,
            @Nullable String since,
            @Nullable String pipeline) {}

    /** What was written. Rows that belong to no one run have no run's id. */
    public record Exported(@Nullable Integer runId, String relation, long rows) {}

    private record Found(@Nullable Run run, Selection selection) {}

    private interface Writer {
        long write(Transaction transaction, Selection selection) throws IOException;
    }

    private final Application app;

    public Export(Application app) {
        this.app = app;
    }

    public Exported send(Request request, RowReceiver receiver) {
        return export(request, (transaction, selection) -> selection.send(transaction, receiver));
    }

    public Exported writeParquet(Request request, Path file) throws IOException {
        try {
            return export(request, (transaction, selection) -> ParquetExport.write(transaction, selection, file));
        } catch (UncheckedIOException failure) {
            throw requireNonNull(failure.getCause());
        }
    }

    public QueryResult page(RunReference run, Relation relation, Paging paging) {
        return app.database.read(transaction -> RunView.kept(transaction, run.resolve(transaction))
                .selection(relation)
                .page(transaction, paging));
    }

    private Exported export(Request request, Writer writer) {
        if (request.since() != null && !DIFFS.contains(String.valueOf(request.relation()))) {
            throw TidemarkException.input("--since is for diff and diff_events.");
        }
        return app.database.read(transaction -> {
            String relation = request.relation();
            Found found = relation == null ? ofInput(transaction, request) : ofPipeline(transaction, request, relation);
            try {
                return new Exported(
                        found.run() == null ? null : found.run().id(),
                        found.selection().name(),
                        writer.write(transaction, found.selection()));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }

    private static Found ofPipeline(Transaction transaction, Request request, String name) {
        String pipeline = request.owner();
        Optional<Book> book = Stream.of(Book.values())
                .filter(each -> each.toString().equals(name))
                .findFirst();
        if (book.isPresent()) {
            if (request.run() != null) {
                throw TidemarkException.input("The view " + name + " belongs to no one run. Leave --run out.");
            }
            new Runs(transaction).pipelines(List.of(pipeline));
            return new Found(null, Selections.ofBook(transaction, pipeline, book.get()));
        }
        RunView view = kept(transaction, Objects.requireNonNullElse(request.run(), "current"), pipeline);
        if (DIFFS.contains(name)) {
            if (request.since() == null && !view.run().isCurrent()) {
                throw TidemarkException.input(
                        "Name the run to compare run " + view.run().id() + " with, using --since.");
            }
            RunView before = kept(transaction, Objects.requireNonNullElse(request.since(), "previous"), pipeline);
            return new Found(
                    view.run(), new DiffReader(transaction, before, view).selection(name.equals("diff_events")));
        }
        Relation relation = relation(view, name);
        RunView.preferHashJoins(transaction);
        return new Found(view.run(), view.selection(relation));
    }

    private static RunView kept(Transaction transaction, String run, String pipeline) {
        return RunView.kept(transaction, new RunReference(run, pipeline).resolveInPipeline(transaction));
    }

    private static Relation relation(RunView view, String name) {
        return view.relations().stream()
                .filter(relation -> relation.toString().equals(name))
                .findFirst()
                .orElseThrow(() -> {
                    List<?> books = view.pipeline().windowing().isPresent() ? List.of(Book.values()) : List.of();
                    List<String> known = Stream.of(view.relations(), DIFFS, books)
                            .flatMap(names -> names.stream().map(String::valueOf))
                            .toList();
                    return TidemarkException.input(
                            "Run " + view.run().id() + " of " + view.run().pipeline() + " has no relation "
                                    + Words.quote(name) + ". " + Words.suggest(name, known));
                });
    }

    /** A run's rows of an input outlive its results, so the run may be pruned. */
    private static Found ofInput(Transaction transaction, Request request) {
        String name = request.owner();
        Definition applied = new Definitions(transaction).current();
        if (applied.pipelines().containsKey(name)) {
            throw TidemarkException.input(
                    name + " is a pipeline. Also name one of its views, such as windows, or diff.");
        }
        String reference = request.run();
        if (reference == null) {
            return new Found(null, Selections.ofInput(transaction, applied.input(name), null));
        }
        RunView view = reader(transaction, new RunReference(reference, request.pipeline()), name);
        List<Input> read = view.pipeline().sources();
        Input input = read.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> TidemarkException.input("Run " + view.run().id() + " read no input "
                        + Words.quote(name) + ". "
                        + Words.suggest(name, read.stream().map(Input::name).toList())));
        return new Found(
                view.run(), Selections.ofInput(transaction, input, view.run().cut()));
    }

    /** A name may stand for the runs of several pipelines, if those that read the input all saw the same rows. */
    private static RunView reader(Transaction transaction, RunReference reference, String input) {
        List<RunView> readers = reference.resolveAll(transaction).stream()
                .map(run -> RunView.of(transaction, run))
                .filter(view ->
                        view.pipeline().sources().stream().map(Input::name).anyMatch(input::equals))
                .toList();
        return readers.stream().map(view -> view.run().cut()).distinct().count() == 1
                ? readers.get(0)
                : RunView.of(transaction, reference.resolveInPipeline(transaction));
    }
}
