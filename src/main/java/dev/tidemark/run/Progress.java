package dev.tidemark.run;

import dev.tidemark.model.Run;

/** Receives progress reports from a run. */
public interface Progress {
    Progress SILENT = new Progress() {};

    /** Called once the run has locked its pipeline and has been recorded with an id. */
    default void listed(Run run) {}

    /** Called when the replay starts. {@code rows} is an estimate of how many rows it will read. */
    default void begin(String pipeline, long rows) {}

    default void advance(long rows) {}

    /** Called when the replay ends, whether it succeeded or failed. */
    default void end() {}
}
