package dev.tidemark.ingest.value;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Words;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides how one column resolves an {@link Ambiguity}. A setting wins. Without one, the column follows the values that
 * can be read in only one way.
 *
 * <p>For example, {@code 03/04/2026} is read as 3 April if the column also has {@code 25/04/2026}, even further down
 * the file. If the column has {@code 04/25/2026} as well, the values conflict and the whole file is refused.
 */
public final class Convention {
    /**
     * Thrown when a file gives no evidence for either side, or conflicting evidence. It fails the whole file, not just
     * one row. The message is written to follow the quoted value in a sentence.
     */
    public static final class Unsettled extends RuntimeException {
        Unsettled(String message) {
            super(message, null, false, false);
        }
    }

    private final Ambiguity ambiguity;
    private final boolean declared;
    private final Supplier<Optional<Ambiguity.Side>> scan;
    private Ambiguity.@Nullable Side side;
    private boolean scanned;

    /**
     * Starts with the side that the settings choose, if any.
     *
     * @param scan scans the file for a value that settles the ambiguity; called at most once, and only if needed
     */
    public Convention(Ambiguity ambiguity, FileSettings settings, Supplier<Optional<Ambiguity.Side>> scan) {
        this.ambiguity = ambiguity;
        this.scan = scan;
        side = ambiguity.settledBy(settings);
        declared = side != null;
    }

    public Ambiguity ambiguity() {
        return ambiguity;
    }

    /** The side chosen so far, or null if nothing has settled it yet. */
    public Ambiguity.@Nullable Side side() {
        return side;
    }

    /**
     * Picks the reading that fits this column. At least one of the two must be non-null.
     *
     * @param firstIsStandard whether to use the first reading, instead of failing, if the file gives no evidence
     */
    Object choose(Readings readings, boolean firstIsStandard) {
        if (Objects.equals(readings.first(), readings.second())) {
            return requireNonNull(readings.first());
        }
        if (side == null) {
            side = readings.evidence();
        }
        if (side == null && !scanned) {
            scanned = true;
            side = scan.get().orElse(null);
        }
        if (side == null && !firstIsStandard) {
            throw new Unsettled("can be read with " + ambiguity.meaning(Ambiguity.Side.FIRST) + " or with "
                    + ambiguity.meaning(Ambiguity.Side.SECOND) + ", and nothing in the file shows which. "
                    + ambiguity.remedy());
        }
        Ambiguity.Side chosen = side == null ? Ambiguity.Side.FIRST : side;
        Object value = readings.under(chosen);
        if (value != null) {
            return value;
        }
        String has = "has " + ambiguity.meaning(requireNonNull(readings.evidence()));
        if (declared) {
            throw new BadCell(has + ", but " + Words.of(ambiguity) + " is " + ambiguity.value(chosen));
        }
        throw new Unsettled(
                has + ", but other values of the column have " + ambiguity.meaning(chosen) + ". " + ambiguity.remedy());
    }
}
