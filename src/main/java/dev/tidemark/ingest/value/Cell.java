package dev.tidemark.ingest.value;

/**
 * A cell whose source says what it is. Any other cell is a {@link String}, whose spelling must be worked out, or null.
 *
 * @param text a number with a point and no grouping, true or false, a time in ISO 8601, or JSON
 * @param fault why no column can take an {@link Kind#UNREADABLE} cell
 */
public record Cell(Kind kind, String text, String fault) {
    /** What a cell holds. */
    public enum Kind {
        NUMBER,
        BOOLEAN,
        TIME,
        JSON,
        UNREADABLE
    }

    public static Cell number(String text) {
        return new Cell(Kind.NUMBER, text, "");
    }

    public static Cell bool(boolean value) {
        return new Cell(Kind.BOOLEAN, Boolean.toString(value), "");
    }

    public static Cell time(String iso) {
        return new Cell(Kind.TIME, iso, "");
    }

    public static Cell json(String text) {
        return new Cell(Kind.JSON, text, "");
    }

    public static Cell unreadable(String shown, String fault) {
        return new Cell(Kind.UNREADABLE, shown, fault);
    }

    @Override
    public String toString() {
        return text;
    }
}
