package dev.tidemark.app;

import dev.tidemark.audit.TuneCurve;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;

/** Replays a pipeline's stored rows under several delays and allowances. It stores nothing. */
public final class Tune {
    private final Application app;

    public Tune(Application app) {
        this.app = app;
    }

    /** See {@link TuneCurve#of}. */
    public TuneCurve curve(String pipeline, TuneCurve.Choices chosen, RunResources resources, Progress progress) {
        return TuneCurve.of(app.database, pipeline, chosen, resources, progress);
    }
}
