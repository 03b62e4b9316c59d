package dev.tidemark.server;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The gauges of the limits in force, the targets, and what is measured against them. */
final class LimitMetrics {
    private final AppendLimiter limiter;
    private final MeterRegistry registry;
    private final Set<String> shown = ConcurrentHashMap.newKeySet();

    LimitMetrics(AppendLimiter limiter, MeterRegistry registry) {
        this.limiter = limiter;
        this.registry = registry;
        LoadTargets targets = limiter.targets();
        Double utilisation = targets.utilisation();
        if (utilisation != null) {
            gauge("target.utilisation", "The value of --target-utilisation", Tags.empty(), () -> utilisation);
        }
        if (targets.p99() != null) {
            gauge("target.p99.seconds", "The value of --target-p99", Tags.empty(), targets::p99Seconds);
        }
        limiter.controller().ifPresent(this::showStatus);
    }

    private void showStatus(LoadController controller) {
        gauge(
                "allowed.utilisation",
                "The share of the writers' time that appends may take now",
                Tags.empty(),
                () -> controller.status().allowedUtilisation());
        gauge(
                "recent.utilisation",
                "The share of the writers' time that appends took in the last five seconds",
                Tags.empty(),
                () -> controller.status().utilisation());
        gauge(
                "recent.p99.seconds",
                "The 99th percentile of the appends acknowledged in the last five seconds",
                Tags.empty(),
                () -> controller.status().p99Seconds());
    }

    /** Adds an input's gauges, if it has limits and no gauges yet. */
    void show(String input) {
        if (shown.add(input) && limiter.limit(input).isPresent()) {
            Tags tags = Tags.of("input", input);
            Supplier<LoadController.Limit> limit = () -> limiter.limit(input).orElseThrow();
            gauge(
                    "rate.limit",
                    "The rows a second that the input may append",
                    tags,
                    () -> limit.get().rate());
            gauge(
                    "burst.limit",
                    "The rows that it may append at once",
                    tags,
                    () -> limit.get().burst());
        }
    }

    private void gauge(String name, String description, Tags tags, Supplier<Number> value) {
        Gauge.builder("tidemark.append." + name, value)
                .description(description)
                .tags(tags)
                .register(registry);
    }
}
