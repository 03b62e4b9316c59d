package dev.tidemark.run;

import dev.tidemark.definition.Micros;
import dev.tidemark.model.Cut;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.store.catalog.RunSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to run.
 *
 * @param pipelines the names of the pipelines to run after their upstreams; empty means all
 * @param finish whether to treat the input as complete, even for pipelines that do not set {@code finish}
 * @param fromScratch whether to ignore the checkpoints of earlier runs
 * @param captures whether to capture the new rows of the inputs' sources first
 * @param past the part of the input to replay, if not all that is stored now
 */
public record RunRequest(
        List<String> pipelines,
        boolean finish,
        boolean fromScratch,
        boolean captures,
        @Nullable Past past) {
    /**
     * An earlier state of the input.
     *
     * @param cut an earlier run's cut; without one, a new cut is taken
     * @param until the latest arrival that counts, or {@link Micros#FOREVER}
     * @param promote whether the runs become current
     */
    public record Past(@Nullable Cut cut, long until, boolean promote) {}

    /** The usual nightly run: on all that is stored now, continuing earlier runs where it can. */
    public static RunRequest of(List<String> pipelines) {
        return new RunRequest(pipelines, /* finish= */ false, /* fromScratch= */ false, /* captures= */ true, null);
    }

    public RunRequest withFinish(boolean wanted) {
        return new RunRequest(pipelines, wanted, fromScratch, captures, past);
    }

    public RunRequest withFromScratch(boolean wanted) {
        return new RunRequest(pipelines, finish, wanted, captures, past);
    }

    public RunRequest withCapture(boolean wanted) {
        return new RunRequest(pipelines, finish, fromScratch, wanted, past);
    }

    public RunRequest on(@Nullable Past earlier) {
        return new RunRequest(pipelines, finish, fromScratch, captures, earlier);
    }

    RunSpec spec(PipelineVersion version, Cut cut) {
        boolean finishes = finish || version.pipeline().finish();
        if (past == null) {
            return new RunSpec(
                    version, cut, finishes, fromScratch, /* promote= */ true, /* savesState= */ true, null, null);
        }
        Cut bounded = cut.until(past.until());
        // Checkpoints are validated by cut alone, ignoring 'until', so a run with that bound starts from scratch.
        return new RunSpec(
                version,
                bounded,
                finishes,
                fromScratch || bounded.until() != Micros.FOREVER,
                past.promote(),
                /* savesState= */ false,
                null,
                null);
    }
}
