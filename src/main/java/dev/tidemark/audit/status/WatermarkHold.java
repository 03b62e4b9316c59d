package dev.tidemark.audit.status;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Pipeline;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Why a run's watermark got no further, and what would move it.
 *
 * @param isStalled whether one source keeps back what the others have long been ready for
 */
public record WatermarkHold(String reason, String remedy, boolean isStalled) {
    /** Without {@code idle}, a source that is further than this behind the leading one has stalled the watermark. */
    private static final long STALLED_AFTER = 3600 * Micros.SECOND;

    private static final String FINISH = "If the input is complete, use 'tidemark run --finish'.";

    /** The source that the watermark waits for: the slowest that is not idle. */
    public static Optional<SourceStatus> holder(List<SourceStatus> sources) {
        return sources.stream().filter(source -> !source.idle()).min(Comparator.comparingLong(SourceStatus::mark));
    }

    /** For a complete run. */
    public static WatermarkHold of(RunReport report) {
        Pipeline pipeline = report.pipeline();
        Instant watermark = report.run().watermark();
        String standing = watermark == null ? "There is no watermark yet" : "The watermark is at " + watermark;
        if (pipeline.upstream() != null) {
            String upstream = pipeline.upstream().name();
            return new WatermarkHold(
                    standing + ", as it follows that of " + upstream + ".",
                    "'tidemark status " + upstream + "' says what holds that back.",
                    /* isStalled= */ false);
        }
        List<SourceStatus> sources = report.figures().sources();
        SourceStatus slowest = holder(sources).orElse(null);
        long leading = sources.stream().mapToLong(SourceStatus::mark).max().orElse(Micros.BEGINNING);
        if (slowest != null && slowest.rows() == 0 && sources.stream().anyMatch(source -> source.rows() > 0)) {
            return new WatermarkHold(
                    standing + ", because " + slowest.label() + " has sent nothing.",
                    remedy(pipeline, slowest),
                    /* isStalled= */ true);
        }
        if (slowest != null && slowest.rows() > 0 && slowest.mark() == Micros.BEGINNING) {
            return new WatermarkHold(
                    standing + ", because " + slowest.label() + " has no mark after "
                            + Words.count(slowest.rows(), "row") + ".",
                    (pipeline.watermark().batch() > 1
                                    ? "A source gets a mark after every "
                                            + Words.count(pipeline.watermark().batch(), "row")
                                            + " (watermark.batch). Lower that, or wait for its rows. "
                                    : "Check that its rows have a value in the column that the watermark follows. ")
                            + FINISH,
                    leading != Micros.BEGINNING);
        }
        if (slowest != null && slowest.rows() > 0 && leading > slowest.mark()) {
            long behind = leading - slowest.mark();
            return new WatermarkHold(
                    standing + ", because " + slowest.label() + " is " + Micros.formatRoughly(behind)
                            + " behind the leading source.",
                    remedy(pipeline, slowest),
                    behind > STALLED_AFTER && pipeline.watermark().idle() == Micros.FOREVER);
        }
        return new WatermarkHold(
                standing + ", and only later rows move it.",
                "Load later rows, and run again. " + FINISH,
                /* isStalled= */ false);
    }

    private static String remedy(Pipeline pipeline, SourceStatus slowest) {
        long idle = pipeline.watermark().idle();
        String others = idle == Micros.FOREVER
                ? "set watermark.idle so that the watermark goes on without a silent source"
                : "lower watermark.idle: the watermark goes on without it once rows have been arriving for "
                        + Micros.formatDuration(idle) + " without one of its own";
        boolean isOnlyDeclared = slowest.rows() == 0 && slowest.name() != null;
        return "Rows of other sources will not help. Get " + slowest.label() + " to send, or " + others
                + ". 'tidemark tune " + pipeline.name() + "' tries values of idle."
                + (slowest.rows() > 0 ? " With --clocks, it tells whether the source's clock is slow." : "")
                + (isOnlyDeclared ? " If it does not exist, or is misspelt, correct the stream's 'sources'." : "");
    }
}
