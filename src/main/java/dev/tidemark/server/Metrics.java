package dev.tidemark.server;

import dev.tidemark.app.Application;
import dev.tidemark.definition.Input;
import dev.tidemark.ingest.Appended;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.Map;

/** The Prometheus metrics. Those of appends and firings cover only this process. */
final class Metrics {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final PipelineMetrics pipelines;
    private final LimitMetrics limits;
    private final Timer latency;

    Metrics(Application app, AppendLimiter limiter) {
        pipelines = new PipelineMetrics(app, registry);
        limits = new LimitMetrics(limiter, registry);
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
        FunctionCounter.builder("tidemark.append.shedding.seconds", limiter, AppendLimiter::sheddingSeconds)
                .description("The time spent routing and dropping batches")
                .register(registry);
    }

    void appended(Input input, Appended appended, Duration took) {
        latency.record(took);
        limits.show(input.name());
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
        limits.show(input.name());
        registry.counter("tidemark.append.deferred", "input", input.name()).increment();
    }

    void fired(String pipeline, String outcome) {
        registry.counter("tidemark.firings", "pipeline", pipeline, "outcome", outcome)
                .increment();
    }

    synchronized String scrape() {
        pipelines.refresh();
        return registry.scrape();
    }
}
