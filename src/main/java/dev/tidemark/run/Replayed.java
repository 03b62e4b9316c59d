package dev.tidemark.run;

import dev.tidemark.store.catalog.Run;
import dev.tidemark.store.catalog.RunFigures;

/** What a replay left: a tail, which follows all its other segments, and the figures of the whole. */
public record Replayed(int tailId, Run.Start start, long watermark, RunFigures figures) {}
