package dev.tidemark.ingest.value;

/** Limits on the contents of a file, chosen so that a load fits in a heap of 256 MB. */
public final class Limits {
    public static final int CELL_CHARACTERS = 4_000_000;
    public static final int ROW_CHARACTERS = 8_000_000;
    public static final int FILE_COLUMNS = 16_384;
    public static final int JSON_DEPTH = 200;
    /** The most digits that a number may have on each side of the decimal mark. */
    public static final int DIGITS = 1000;
    /** How far down a header may be, in rows that are not empty. */
    public static final int HEADER_ROWS = 100;

    public static final long WORKBOOK_BYTES = 4L << 30;

    private Limits() {}
}
