package dev.tidemark.audit.status;

import dev.tidemark.definition.Words;
import org.jspecify.annotations.Nullable;

/**
 * Something that an operator should know about a pipeline or a run.
 *
 * @param runId the run that it is about, if any
 * @param problem what is wrong, in full sentences
 * @param remedy what to do about it, in full sentences
 */
public record Concern(Kind kind, @Nullable Integer runId, String problem, String remedy) {
    /** The gravest comes first. The names are part of the JSON and of the metrics. */
    public enum Kind {
        HELD_BACK(Health.Level.ERROR),
        KILLED(Health.Level.ERROR),
        FAILED(Health.Level.ERROR),
        CAPTURE_FAILED(Health.Level.ERROR),
        BLOCKED(Health.Level.ERROR),
        ALL_REFUSED(Health.Level.ERROR),
        OVERRULED(Health.Level.WARNING),
        NOTHING_PUBLISHED(Health.Level.WARNING),
        STALLED(Health.Level.WARNING),
        MOST_REFUSED(Health.Level.WARNING),
        NEW_ROWS_REFUSED(Health.Level.WARNING),
        WARNED(Health.Level.WARNING),
        LOOKUPS_MISSED(Health.Level.WARNING),
        UPSTREAM_UNHEALTHY(Health.Level.WARNING),
        PARTIAL(Health.Level.WARNING),
        ERASURE_UNFINISHED(Health.Level.WARNING),
        STALE(Health.Level.WARNING),
        RUNNING(Health.Level.NOTICE),
        NEVER_RUN(Health.Level.NOTICE),
        BEHIND(Health.Level.NOTICE);

        private final Health.Level level;

        Kind(Health.Level level) {
            this.level = level;
        }

        public Health.Level level() {
            return level;
        }

        /** Its name for people, such as "held back". */
        public String label() {
            return Words.of(this).replace('_', ' ');
        }
    }
}
