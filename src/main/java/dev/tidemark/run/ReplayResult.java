package dev.tidemark.run;

import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;

/**
 * The result of a replay. {@code tailId} is the run's last segment, from which all the others are reached by their
 * parent links. The figures cover the whole run, including the segments that it shares with an earlier one.
 */
public record ReplayResult(int tailId, Run.Start start, long watermark, RunFigures figures) {}
