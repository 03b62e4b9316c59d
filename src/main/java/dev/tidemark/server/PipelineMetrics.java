package dev.tidemark.server;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import dev.tidemark.app.ReadStatus;
import dev.tidemark.audit.status.Concern;
import dev.tidemark.audit.status.Health;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** The metrics of pipelines. They are read from the database, so they include runs made by other processes. */
final class PipelineMetrics {
    private enum Figure {
        HEALTH("0 if all is well, 1 for a notice, 2 for a warning and 3 for an error"),
        CONCERN("1 while the pipeline has this kind of concern, and otherwise 0"),
        RUN_ID("The id of the current run"),
        LAST_SUCCESS_TIMESTAMP_SECONDS("When the current run ended"),
        RUN_DURATION_SECONDS("How long the current run took"),
        RUN_ROWS_PER_SECOND("The rows that the current run replayed in a second"),
        WATERMARK_TIMESTAMP_SECONDS("The watermark at the end of the current run"),
        INGEST_LAG_SECONDS("The mean of arrival less event time, in the source where that is highest"),
        ROWS("The rows of the current run, by outcome"),
        PENDING("The windows or rows that wait for the watermark");

        private final String help;

        Figure(String help) {
            this.help = help;
        }
    }

    private final Map<Figure, MultiGauge> gauges = new EnumMap<>(Figure.class);
    private final Map<Figure, List<MultiGauge.Row<?>>> rows = new EnumMap<>(Figure.class);
    private final Application app;

    PipelineMetrics(Application app, MeterRegistry registry) {
        this.app = app;
        for (Figure figure : Figure.values()) {
            gauges.put(
                    figure,
                    MultiGauge.builder("tidemark.pipeline." + Words.of(figure))
                            .description(figure.help)
                            .register(registry));
        }
    }

    /** Reads the figures anew. Only one thread may call it at a time. */
    void refresh() {
        rows.clear();
        try {
            new FindRuns(app).current().forEach(this::read);
            if (app.findDefinition().isPresent()) {
                ReadStatus.Overview all = new ReadStatus(app).withRetired(List.of());
                all.applied().forEach(status -> read(status.applied().name(), status.health()));
                all.retired().forEach(retired -> read(retired.pipeline(), Health.of(retired)));
            }
        } catch (TidemarkException down) {
            LoggerFactory.getLogger(PipelineMetrics.class).debug("Only this process's own metrics are known", down);
        }
        gauges.forEach((figure, gauge) -> gauge.register(rows.getOrDefault(figure, List.of()), true));
    }

    private void read(String pipeline, Health health) {
        Tags tags = Tags.of("pipeline", pipeline);
        put(Figure.HEALTH, tags, health.level().ordinal());
        for (Concern.Kind kind : Concern.Kind.values()) {
            put(Figure.CONCERN, tags.and("kind", Words.of(kind)), health.has(kind) ? 1 : 0);
        }
    }

    private void read(Run run, RunFigures figures) {
        Tags tags = Tags.of("pipeline", run.pipeline());
        Instant finished = requireNonNull(run.finishedAt());
        double took = Math.max(seconds(finished) - seconds(run.startedAt()), 0.001);
        put(Figure.RUN_ID, tags, run.id());
        put(Figure.LAST_SUCCESS_TIMESTAMP_SECONDS, tags, seconds(finished));
        put(Figure.RUN_DURATION_SECONDS, tags, took);
        put(
                Figure.RUN_ROWS_PER_SECOND,
                tags,
                (double) (figures.totals().indexes() - run.start().index()) / took);
        put(Figure.PENDING, tags, figures.totals().pending().rows());
        if (run.watermark() != null) {
            put(Figure.WATERMARK_TIMESTAMP_SECONDS, tags, seconds(run.watermark()));
        }
        figures.sources().stream()
                .filter(source -> source.rows() > 0)
                .mapToLong(SourceStatus::lag)
                .max()
                .ifPresent(lag -> put(Figure.INGEST_LAG_SECONDS, tags, (double) lag / Micros.SECOND));
        for (Outcome outcome : Outcome.values()) {
            put(
                    Figure.ROWS,
                    tags.and("outcome", Words.of(outcome)),
                    figures.totals().of(outcome).rows());
        }
    }

    private void put(Figure figure, Tags tags, Number value) {
        rows.computeIfAbsent(figure, first -> new ArrayList<>()).add(MultiGauge.Row.of(tags, value));
    }

    private static double seconds(Instant instant) {
        return (double) Micros.of(instant) / Micros.SECOND;
    }
}
