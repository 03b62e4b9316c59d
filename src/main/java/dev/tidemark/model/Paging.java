package dev.tidemark.model;

/** One page of a long table. Queries give one row more than {@code size}, if there is one, to show that it goes on. */
public record Paging(long offset, int size) {
    public long end() {
        return offset + size;
    }
}
