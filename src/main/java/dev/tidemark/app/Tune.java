package dev.tidemark.app;

import dev.tidemark.audit.ClockSurvey;
import dev.tidemark.audit.TuneCurve;
import dev.tidemark.run.Progress;
import dev.tidemark.run.RunResources;
import org.jspecify.annotations.Nullable;

/** Replays a pipeline's stored rows under several delays and allowances, or estimates its clocks. It stores nothing. */
public final class Tune {
    private final Application app;

    public Tune(Application app) {
        this.app = app;
    }

    /** See {@link TuneCurve#of}. */
    public TuneCurve curve(String pipeline, TuneCurve.Choices chosen, RunResources resources, Progress progress) {
        return TuneCurve.of(app.database, pipeline, chosen, resources, progress);
    }

    /** See {@link ClockSurvey#of}. */
    public ClockSurvey clocks(
            String pipeline, long transit, @Nullable String reference, RunResources resources, Progress progress) {
        return ClockSurvey.of(app.database, pipeline, transit, reference, resources, progress);
    }
}
