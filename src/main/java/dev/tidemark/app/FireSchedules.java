package dev.tidemark.app;

import dev.tidemark.definition.Schedule;
import dev.tidemark.store.schedule.PipelineScheduler;

/** Fires the schedules of the applied definition, and follows each new definition. Several servers may share a database. */
public final class FireSchedules {
    /** What a firing does. */
    public interface Firing {
        /** Returns false if it could not be done now, and should be tried again soon. */
        boolean fire(String pipeline, Schedule schedule);
    }

    private final PipelineScheduler scheduler;

    /** Starts at once. */
    public FireSchedules(Application app, Firing firing) {
        scheduler = new PipelineScheduler(app.database, app.definition, firing::fire);
    }

    /** Lets the firings under way end, for a few seconds, and then interrupts them. */
    public void stop() {
        scheduler.close();
    }
}
