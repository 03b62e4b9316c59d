package dev.tidemark.app;

import dev.tidemark.erasure.Eraser;
import dev.tidemark.erasure.ErasureRequest;
import dev.tidemark.model.Erasure;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Erases subjects, old personal values or a voided load, and rebuilds the kept runs. Only the owner's role may. */
public final class Erase {
    private final Eraser eraser;

    public Erase(Application app, RunResources resources, Progress progress) {
        eraser = new Eraser(app.database, app.environment, resources, progress);
    }

    public Erasure erase(ErasureRequest request, @Nullable String reason, Consumer<String> warnings) {
        return eraser.erase(request, reason, warnings);
    }

    /** Says what {@link #erase} would touch, and changes nothing. */
    public Eraser.Preview preview(ErasureRequest request, @Nullable String reason, Consumer<String> warnings) {
        return eraser.preview(request, reason, warnings);
    }

    /** Finishes the erasure that was interrupted, if there is one. */
    public Optional<Erasure> finish() {
        return eraser.finishAny();
    }

    /** Gives up a pending erasure that cannot be finished. Returns its id. */
    public int cancel() {
        return eraser.cancel();
    }
}
