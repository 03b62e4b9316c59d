package dev.tidemark.ingest.value;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * A cell whose type is given by its source, such as a JSON number or a Parquet timestamp. Other cells are null, or a
 * {@link String} whose format the parser has to work out.
 *
 * @param text a number with a point and no grouping, true or false, a time in ISO 8601, or JSON
 * @param fault why no column can take an {@link Kind#UNREADABLE} cell
 */
public record TypedCell(Kind kind, String text, String fault) {
    /** What a cell holds. */
    public enum Kind {
        NUMBER,
        /** A number that a spreadsheet shows as a percentage: 0.25 for 25%. */
        FRACTION,
        BOOLEAN,
        TIME,
        JSON,
        UNREADABLE;

        public static boolean isNumber(@Nullable Kind kind) {
            return kind == NUMBER || kind == FRACTION;
        }
    }

    public static TypedCell number(String text) {
        return new TypedCell(Kind.NUMBER, text, "");
    }

    public static TypedCell bool(boolean value) {
        return new TypedCell(Kind.BOOLEAN, Boolean.toString(value), "");
    }

    public static TypedCell time(String iso) {
        return new TypedCell(Kind.TIME, iso, "");
    }

    public static TypedCell json(String text) {
        return new TypedCell(Kind.JSON, text, "");
    }

    public static TypedCell unreadable(String shown, String fault) {
        return new TypedCell(Kind.UNREADABLE, shown, fault);
    }

    /** A {@link Kind#FRACTION} as the spreadsheet shows it. */
    public String asPercentage() {
        return new BigDecimal(text).movePointRight(2).toPlainString() + "%";
    }

    @Override
    public String toString() {
        return text;
    }
}
