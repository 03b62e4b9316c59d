package dev.tidemark.app;

import dev.tidemark.audit.PipelineStatus;
import dev.tidemark.model.Erasure;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.schedule.NextRuns;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Says where pipelines stand, and what they are waiting for. */
public final class ReadStatus {
    private final Application app;

    public ReadStatus(Application app) {
        this.app = app;
    }

    /** Of the named pipelines, or of all. */
    public List<PipelineStatus> of(List<String> pipelines) {
        return app.database.read(transaction -> PipelineStatus.of(transaction, pipelines));
    }

    /** The erasure that is under way, or that was interrupted. */
    public Optional<Erasure> unfinishedErasure() {
        return app.database.call(transaction -> new Erasures(transaction).unfinished());
    }

    public int erasuresApplied() {
        return app.database.call(transaction -> new Erasures(transaction).countApplied());
    }

    /** When each scheduled pipeline fires next. A time in the past is a firing that is under way, or that waits for a server. */
    public Map<String, Instant> nextFirings() {
        return app.database.call(NextRuns::next);
    }
}
