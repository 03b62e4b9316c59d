package dev.tidemark.ingest.value;

import org.jspecify.annotations.Nullable;

/**
 * What a text means under each side of a {@link Ambiguity}; null where it means nothing.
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

    /** The only side under which the text means anything, or null. */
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
