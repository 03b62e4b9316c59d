package dev.tidemark.ingest.value;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Words;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One column's answer to a {@link Ambiguity}: from a setting, else from the values that can be read only one way. */
public final class Convention {
    /** The file does not settle the question, so none of it can be trusted. The message follows a value. */
    public static final class Unsettled extends RuntimeException {
        Unsettled(String message) {
            super(message, null, false, false);
        }
    }

    private final Ambiguity question;
    private final boolean declared;
    private final Supplier<Optional<Ambiguity.Side>> survey;
    private Ambiguity.@Nullable Side side;
    private boolean surveyed;

    /** The survey looks through the whole file for an answer. It is made once, and only if a value needs it. */
    public Convention(Ambiguity question, FileSettings settings, Supplier<Optional<Ambiguity.Side>> survey) {
        this.question = question;
        this.survey = survey;
        side = question.settledBy(settings);
        declared = side != null;
    }

    public Ambiguity question() {
        return question;
    }

    /** The answer so far. */
    public Ambiguity.@Nullable Side side() {
        return side;
    }

    /**
     * Picks one of the readings, of which there is at least one.
     *
     * @param firstIsStandard whether the first holds for this value unless the file shows otherwise
     */
    Object choose(Readings readings, boolean firstIsStandard) {
        if (Objects.equals(readings.first(), readings.second())) {
            return requireNonNull(readings.first());
        }
        if (side == null) {
            side = readings.evidence();
        }
        if (side == null && !surveyed) {
            surveyed = true;
            side = survey.get().orElse(null);
        }
        if (side == null && !firstIsStandard) {
            throw new Unsettled("can be read with " + question.meaning(Ambiguity.Side.FIRST) + " or with "
                    + question.meaning(Ambiguity.Side.SECOND) + ", and nothing in the file shows which. "
                    + question.remedy());
        }
        Ambiguity.Side chosen = side == null ? Ambiguity.Side.FIRST : side;
        Object value = readings.under(chosen);
        if (value != null) {
            return value;
        }
        String has = "has " + question.meaning(requireNonNull(readings.evidence()));
        if (declared) {
            throw new BadCell(has + ", but " + Words.of(question) + " is " + question.value(chosen));
        }
        throw new Unsettled(
                has + ", but other values of the column have " + question.meaning(chosen) + ". " + question.remedy());
    }
}
