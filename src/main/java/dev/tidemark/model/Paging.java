package dev.tidemark.model;

/** One page of a long table. Queries fetch one row more than {@code size}, to find out whether another page follows. */
public record Paging(long offset, int size) {
    public long end() {
        return offset + size;
    }
}
