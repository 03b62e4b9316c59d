package dev.tidemark.store.result;

/** The private tables that hold a layout's segments. */
public enum ResultTable {
    /** One narrow row for each input row, behind both {@code trace} and {@code enriched}. */
    EVENTS("_arrival_index"),
    REJECTS("_arrival_index"),
    WINDOWS("window_start"),
    PUBLICATIONS("window_start"),
    MATCHES("_left_index"),
    ORDERED("_arrival_index"),
    TIMELINE("");

    /** The column that a block-range index holds besides the segment, if any. */
    final String locator;

    ResultTable(String locator) {
        this.locator = locator;
    }
}
