package dev.tidemark.run;

import dev.tidemark.model.Run;

/** Hears how far a run has come. */
public interface Progress {
    Progress SILENT = new Progress() {};

    /** The run holds its pipeline, and has its id. */
    default void listed(Run run) {}

    /** A pipeline begins to replay about so many rows. */
    default void begin(String pipeline, long rows) {}

    default void advance(long rows) {}

    /** The replay has ended, well or not. */
    default void end() {}
}
