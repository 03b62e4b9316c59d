package dev.tidemark.store.chart;

/** One page of a long table. Queries give one row more than {@code size}, if there is one, to show that it goes on. */
public record Slice(long offset, int size) {
    public long end() {
        return offset + size;
    }

    String sql() {
        return " limit " + (size + 1) + " offset " + offset;
    }
}
