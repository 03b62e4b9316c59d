package dev.tidemark.server.page;

import dev.tidemark.audit.status.Health;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Run;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A boxed message about something that is wrong.
 *
 * @param level the name of a {@link Health.Level}, which is its CSS class
 * @param link to the run that it is about, unless that is the page's own
 */
public record Notice(
        String level,
        String problem,
        String remedy,
        @Nullable Cell link) {
    static Notice warning(String problem) {
        return new Notice(Words.of(Health.Level.WARNING), problem, "", null);
    }

    Notice withoutRemedy() {
        return new Notice(level, problem, "", link);
    }

    /** The warnings and errors, gravest first. */
    static List<Notice> of(Health health, @Nullable Run shown) {
        return health.concerns().stream()
                .filter(concern -> concern.kind().level() != Health.Level.NOTICE)
                .map(concern -> {
                    Integer runId = concern.runId();
                    boolean isElsewhere = runId != null && (shown == null || shown.id() != runId);
                    return new Notice(
                            Words.of(concern.kind().level()),
                            concern.problem(),
                            concern.remedy(),
                            runId != null && isElsewhere ? Cell.run(runId) : null);
                })
                .toList();
    }
}
