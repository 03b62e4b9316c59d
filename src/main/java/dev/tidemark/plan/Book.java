package dev.tidemark.plan;

import dev.tidemark.definition.Words;

/** The views that follow a pipeline's windows across its runs. Unlike a {@link Relation}, they belong to no one run. */
public enum Book {
    RESTATEMENTS("Each published window that a promotion changed or removed, or added behind the watermark"),
    BOOKED("The windows of closed periods as they were closed, and later windows as they now stand"),
    ADJUSTMENTS("Each window of a closed period that differs between its close and the current run");

    private final String comment;

    Book(String comment) {
        this.comment = comment;
    }

    public String comment() {
        return comment;
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
