package dev.tidemark.erasure;

import dev.tidemark.TidemarkException;
import dev.tidemark.model.Erasure;
import dev.tidemark.model.Run;
import dev.tidemark.run.Progress;
import dev.tidemark.run.Retry;
import dev.tidemark.run.RunResources;
import dev.tidemark.store.Database;
import dev.tidemark.store.capture.Staging;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.store.erasure.InputErasure;
import dev.tidemark.store.erasure.PersonalInput;
import dev.tidemark.store.erasure.RowSelection;
import dev.tidemark.store.erasure.Tidying;
import dev.tidemark.store.erasure.TouchedRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes an erasure through its three steps: it is recorded, applied and tidied. Each step ends with a commit, and any
 * process can take over after the first.
 */
public final class Eraser {
    private static final Logger LOG = LoggerFactory.getLogger(Eraser.class);

    /**
     * What an erasure would touch.
     *
     * @param runs those that have read its rows, pruned or not
     */
    public record Preview(Erasure erasure, List<Run> runs) {}

    private final Database database;
    private final Map<String, String> environment;
    private final RunResources resources;
    private final Progress progress;

    public Eraser(Database database, Map<String, String> environment, RunResources resources, Progress progress) {
        this.database = database;
        this.environment = environment;
        this.resources = resources;
        this.progress = progress;
    }

    public Erasure erase(ErasureRequest request, @Nullable String reason, Consumer<String> warnings) {
        requireOwner();
        finishAny();
        SubjectErasure subjects = subjects(request, warnings);
        String traceId = Retry.newTraceId();
        Erasure erasure = finishing(traceId, () -> {
            if (database.call(transaction -> new Erasures(transaction).byTraceId(traceId))
                    .isEmpty()) {
                finishLocked();
                database.run(transaction -> {
                    // A capture or a snapshot copies stored rows, so none may be under way while the rows are chosen.
                    PersonalInput.all(transaction).forEach(stored -> Staging.lock(transaction, stored.input()));
                    int id = begin(new Beginning(transaction, traceId, reason, warnings), request, subjects);
                    TouchedRows.of(transaction, id).values().forEach(rows -> InputErasure.prepare(transaction, rows));
                });
            }
            finishLocked();
            return database.call(transaction -> new Erasures(transaction).byTraceId(traceId))
                    .orElseThrow();
        });
        if (subjects != null) {
            subjects.warnOfNewRows();
        }
        return erasure;
    }

    /** Says what {@link #erase} would touch, or refuses as it would, by taking its first step and rolling that back. */
    public Preview preview(ErasureRequest request, @Nullable String reason, Consumer<String> warnings) {
        requireOwner();
        unfinished().ifPresent(other -> {
            throw TidemarkException.input(
                    "Erasure " + other.id() + " is unfinished. Finish it first, with 'tidemark erase'.");
        });
        SubjectErasure subjects = subjects(request, warnings);
        return database.call(transaction -> {
            transaction.execute("savepoint untouched");
            int id = begin(new Beginning(transaction, Retry.newTraceId(), reason, warnings), request, subjects);
            Preview preview = new Preview(
                    new Erasures(transaction).get(id),
                    List.copyOf(Reach.of(transaction, id).runs().keySet()));
            transaction.execute("rollback to untouched");
            return preview;
        });
    }

    private @Nullable SubjectErasure subjects(ErasureRequest request, Consumer<String> warnings) {
        if (!(request instanceof ErasureRequest.OfSubjects named)) {
            return null;
        }
        SubjectErasure subjects = new SubjectErasure(database, named.values(), warnings);
        subjects.askSources(environment);
        return subjects;
    }

    private static int begin(Beginning beginning, ErasureRequest request, @Nullable SubjectErasure subjects) {
        if (subjects != null) {
            return beginning.of(subjects);
        }
        return request instanceof ErasureRequest.OlderThan age
                ? beginning.of(age)
                : beginning.of((ErasureRequest.OfLoad) request);
    }

    /** Finishes an erasure that was interrupted, or waits for one that is under way. Returns it, if there was one. */
    public Optional<Erasure> finishAny() {
        return unfinished().map(erasure -> {
            requireOwner();
            LOG.warn("Erasure {} is unfinished, and comes first.", erasure.id());
            Erasure finished = finishing(Retry.newTraceId(), () -> {
                finishLocked();
                return database.call(transaction -> new Erasures(transaction).get(erasure.id()));
            });
            if (!finished.changedRuns().isEmpty()) {
                LOG.warn(
                        "Erasure {} CHANGED figures of {}; see tidemark.erasures.",
                        erasure.id(),
                        String.join(", ", finished.changedRuns().keySet()));
            }
            return finished;
        });
    }

    /** Gives up the pending erasure, which has changed no input or run yet. Returns its id. */
    public int cancel() {
        requireOwner();
        try (PipelineLock lock = PipelineLock.takeAll(database)) {
            return database.call(transaction -> {
                Erasures erasures = new Erasures(transaction);
                int id = erasures.lockUnfinished()
                        .filter(erasure -> erasure.status() == Erasure.Status.PENDING)
                        .orElseThrow(() -> TidemarkException.input(
                                "No erasure is pending, and one that has been applied cannot be undone."))
                        .id();
                erasures.advance(id, Erasure.Status.PENDING, Erasure.Status.CANCELLED);
                new RowSelection(transaction, id).discard();
                Replacement.sweep(transaction);
                return id;
            });
        }
    }

    private Optional<Erasure> unfinished() {
        return database.call(transaction -> new Erasures(transaction).unfinished());
    }

    private void requireOwner() {
        database.run(transaction -> new Erasures(transaction).requireOwner());
    }

    /**
     * Does work under every pipeline's lock, and again after a transient failure. Any other failure says where things
     * stand.
     */
    private Erasure finishing(String traceId, Supplier<Erasure> work) {
        try {
            return Retry.call(database, traceId, () -> {
                try (PipelineLock lock = PipelineLock.takeAll(database)) {
                    return work.get();
                }
            });
        } catch (TidemarkException failure) {
            String message = standing(failure)
                    .map(erasure -> "Erasure " + erasure.id() + " is unfinished. " + failure.getMessage()
                            + " The next command that writes goes on with it"
                            + (erasure.status() == Erasure.Status.PENDING
                                    ? ", unless you give it up with 'tidemark erase --cancel'."
                                    : "."))
                    .orElseThrow(() -> failure);
            throw failure.kind() == TidemarkException.Kind.INPUT
                    ? TidemarkException.input(message, failure)
                    : TidemarkException.system(message, failure);
        }
    }

    private Optional<Erasure> standing(TidemarkException failure) {
        try {
            return unfinished();
        } catch (TidemarkException unreachable) {
            failure.addSuppressed(unreachable);
            throw failure;
        }
    }

    private void finishLocked() {
        database.call(transaction -> new Erasures(transaction).lockUnfinished()).ifPresent(erasure -> {
            if (erasure.status() == Erasure.Status.PENDING) {
                Replacement.apply(database, erasure, resources, progress);
            }
            Tidying.after(
                    database,
                    database.call(transaction -> TouchedRows.of(transaction, erasure.id()))
                            .values());
            database.run(transaction ->
                    new Erasures(transaction).advance(erasure.id(), Erasure.Status.APPLIED, Erasure.Status.FINISHED));
        });
    }
}
