package dev.tidemark.evidence;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.run.Threads;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.system.Errors;
import dev.tidemark.system.Pause;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Whether a pack's files agree with its seal, and its inputs give its results.
 *
 * @param seal the hash of its manifest; null if that cannot be read
 * @param index null if the pack failed before that was read
 * @param differences a sentence for each thing that disagrees
 */
public record PackVerification(
        @Nullable String seal, @Nullable PackIndex index, List<String> differences) {
    /**
     * How to verify.
     *
     * @param seal the one that was kept elsewhere, if any
     * @param maxBytes the most that the pack may unpack to
     * @param patience the longest that its replay may take
     */
    public record Request(Path file, @Nullable String seal, long maxBytes, Duration patience) {}

    public boolean isIntact() {
        return differences.isEmpty();
    }

    /** The empty database is asked for only if every hash agrees, and is then closed. */
    public static PackVerification of(Request request, Supplier<Database> emptyDatabase) {
        try (PackFile pack = new PackFile(request.file(), request.maxBytes())) {
            String seal = pack.seal().orElse(null);
            List<String> differences = new ArrayList<>(pack.damage());
            if (request.seal() != null && !request.seal().equalsIgnoreCase(seal)) {
                differences.add("The pack does not have the seal that was given"
                        + (seal == null ? "." : ", but " + seal + "."));
            }
            return differences.isEmpty()
                    ? replay(pack, seal, request.patience(), emptyDatabase)
                    : new PackVerification(seal, null, differences);
        } catch (IOException unreadable) {
            throw TidemarkException.input(
                    "Cannot read " + request.file() + ": " + unreadable.getMessage() + ".", unreadable);
        }
    }

    private static PackVerification replay(
            PackFile pack, @Nullable String seal, Duration patience, Supplier<Database> emptyDatabase)
            throws IOException {
        PackIndex index = null;
        try {
            index = PackIndex.read(pack.text(PackIndex.PATH));
            try (Database database = emptyDatabase.get()) {
                return new PackVerification(
                        seal, index, within(patience, new PackReplay(pack, index, database)::differences));
            }
        } catch (TidemarkException failure) {
            if (failure.kind() != TidemarkException.Kind.INPUT && !Failures.isStatementsFault(failure)) {
                throw failure;
            }
            String why = failure.kind() == TidemarkException.Kind.INPUT
                    ? String.valueOf(failure.getMessage())
                    : Failures.message(failure);
            return new PackVerification(seal, index, List.of("The pack cannot be replayed: " + Words.printable(why)));
        }
    }

    /** Work that outlasts the limit is interrupted, and then loses its database. */
    private static <T> T within(Duration patience, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Threads.daemon("pack", task).start();
        try {
            return task.get(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException late) {
            throw TidemarkException.system(
                    "The replay took longer than " + Micros.formatDuration(patience.toMillis() * 1000)
                            + ", and was stopped. If you trust the pack, raise --timeout.",
                    late);
        } catch (ExecutionException failure) {
            throw Errors.explained(Threads.rethrow(failure.getCause()));
        } catch (InterruptedException interrupted) {
            throw Pause.interruption(interrupted);
        } finally {
            task.cancel(/* mayInterruptIfRunning= */ true);
        }
    }
}
