package dev.tidemark.run;

import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;

/** What a replay left: a tail, which follows all its other segments, and the figures of the whole. */
public record ReplayResult(int tailId, Run.Start start, long watermark, RunFigures figures) {}
