package dev.tidemark.audit.status;

import dev.tidemark.model.Retired;
import dev.tidemark.model.Run;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * All that is wrong with a pipeline or a run.
 *
 * @param concerns the gravest first
 */
public record Health(List<Concern> concerns) {
    /** A level's ordinal is its value in the metrics. */
    public enum Level {
        OK,
        /** The results are sound, but a run would bring newer ones. */
        NOTICE,
        /** The results that readers see may mislead them. */
        WARNING,
        /** New rows do not reach the results. */
        ERROR
    }

    public Health {
        concerns = concerns.stream().sorted(Comparator.comparing(Concern::kind)).toList();
    }

    public static Health of(Retired retired) {
        Run run = retired.current();
        return new Health(List.of(new Concern(
                Concern.Kind.STALE,
                run == null ? null : run.id(),
                "The applied definition no longer has this pipeline, so no run updates it.",
                "Move its readers to another pipeline, or put it back in the definition.")));
    }

    public Optional<Concern.Kind> gravest() {
        return concerns.stream().map(Concern::kind).findFirst();
    }

    public Level level() {
        return gravest().map(Concern.Kind::level).orElse(Level.OK);
    }

    /** The name of the gravest concern for people, or "current" if there is none. */
    public String label() {
        return gravest().map(Concern.Kind::label).orElse("current");
    }

    /** Whether it has a warning or an error. */
    public boolean isUnhealthy() {
        return level().compareTo(Level.WARNING) >= 0;
    }

    public boolean has(Concern.Kind kind) {
        return concerns.stream().anyMatch(concern -> concern.kind() == kind);
    }
}
