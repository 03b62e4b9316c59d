package dev.tidemark.server.page;

/** A labelled value. */
public record Fact(String label, Cell value) {
    static Fact of(String label, String value) {
        return new Fact(label, Cell.of(value));
    }
}
