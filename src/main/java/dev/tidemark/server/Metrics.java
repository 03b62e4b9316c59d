package dev.tidemark.server;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.FindRuns;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.watermark.SourceStatus;
import dev.tidemark.ingest.Appended;
import dev.tidemark.model.Run;
import dev.tidemark.model.RunFigures;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * The Prometheus metrics. Append metrics cover only this process. Pipeline metrics are read from the database, so they
 * include runs made by other processes.
 */
final class Metrics {
    private enum Figure {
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

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Map<Figure, MultiGauge> gauges = new EnumMap<>(Figure.class);
    private final Map<Figure, List<MultiGauge.Row<?>>> rows = new EnumMap<>(Figure.class);
    private final Application app;
    private final Timer latency;

    Metrics(Application app, AppendLimiter limiter) {
        this.app = app;
        new JvmMemoryMetrics().bindTo(registry);
        latency = Timer.builder("tidemark.append")
                .description("From an append's arrival to its commit")
                .publishPercentiles(0.5, 0.95, 0.99)
                .register(registry);
        Gauge.builder("tidemark.append.queue.depth", limiter, AppendLimiter::waiting)
                .description("Appends that wait for a writer")
                .register(registry);
        Gauge.builder("tidemark.append.utilisation", limiter, AppendLimiter::utilisation)
                .description("The share of the writers at work")
                .register(registry);
        FunctionCounter.builder("tidemark.append.busy.seconds", limiter, AppendLimiter::busySeconds)
                .description("The time that the " + AppendLimiter.WRITERS + " writers have worked, together")
                .register(registry);
        for (Figure figure : Figure.values()) {
            gauges.put(
                    figure,
                    MultiGauge.builder("tidemark.pipeline." + Words.of(figure))
                            .description(figure.help)
                            .register(registry));
        }
    }

    void appended(Input input, Appended appended, Duration took) {
        latency.record(took);
        Map.of(
                        "stored",
                        appended.rows(),
                        "quarantined",
                        appended.quarantined(),
                        "routed",
                        appended.routed(),
                        "dropped",
                        appended.dropped())
                .forEach((outcome, count) -> registry.counter(
                                "tidemark.append.rows", "input", input.name(), "outcome", outcome)
                        .increment(count.doubleValue()));
    }

    void deferred(Input input) {
        registry.counter("tidemark.append.deferred", "input", input.name()).increment();
    }

    void fired(String pipeline, String outcome) {
        registry.counter("tidemark.firings", "pipeline", pipeline, "outcome", outcome)
                .increment();
    }

    synchronized String scrape() {
        rows.clear();
        try {
            new FindRuns(app).current().forEach(this::read);
        } catch (TidemarkException down) {
            LoggerFactory.getLogger(Metrics.class).debug("Only this process's own metrics are known", down);
        }
        gauges.forEach((figure, gauge) -> gauge.register(rows.getOrDefault(figure, List.of()), true));
        return registry.scrape();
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
