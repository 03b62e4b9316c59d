package dev.tidemark.ingest.value;

import org.jspecify.annotations.Nullable;

/**
 * What a text means under each side of an {@link Ambiguity}. A reading is null if the text is invalid that way. For
 * example, {@code 03/04/2026} has two readings, while {@code 25/04/2026} has only the first.
 *
 * @param first with a decimal point, or with the day first
 * @param second with a decimal comma, or with the month first
 */
public record Readings(@Nullable Object first, @Nullable Object second) {
    static final Readings NONE = new Readings(null, null);

    static Readings certain(Object value) {
        return new Readings(value, value);
    }

    public boolean isEmpty() {
        return first == null && second == null;
    }

    /** The side that this text is evidence for: the only one under which it is valid. Null if it is both or neither. */
    public Ambiguity.@Nullable Side evidence() {
        if ((first == null) == (second == null)) {
            return null;
        }
        return first != null ? Ambiguity.Side.FIRST : Ambiguity.Side.SECOND;
    }

    @Nullable
    Object under(Ambiguity.Side side) {
        return side == Ambiguity.Side.FIRST ? first : second;
    }
}
