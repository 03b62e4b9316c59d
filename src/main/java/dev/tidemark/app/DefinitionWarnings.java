package dev.tidemark.app;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Span;
import dev.tidemark.engine.window.Assigner;
import dev.tidemark.ingest.capture.Captured;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Upstream;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Finds what a definition is allowed to say, but what is likely to give other figures than its author expects. */
final class DefinitionWarnings {
    /**
     * A reader's windows are tried at this many consecutive places, which for days covers several changes of clocks.
     */
    private static final int WINDOWS_TRIED = 1500;

    private static final long FIRST_TRIED = Micros.of(Instant.parse("2024-01-01T00:00:00Z"));

    /** Stands for a zone that each row names. Its offset is not a whole or half hour, and it has summer time. */
    private static final ZoneId ANY_ZONE = ZoneId.of("Pacific/Chatham");

    private DefinitionWarnings() {}

    static List<String> of(Definition definition) {
        List<String> warnings = new ArrayList<>();
        definition
                .inputs()
                .values()
                .forEach(input -> capturedResults(definition, input).ifPresent(warnings::add));
        for (Pipeline pipeline : definition.pipelines().values()) {
            Consumer<String> warn = warning -> warnings.add(pipeline.name() + ": " + warning);
            pipeline.metrics().stream()
                    .filter(DefinitionWarnings::dividesIntegers)
                    .forEach(
                            metric -> warn.accept(
                                    "the metric '" + metric.column().name()
                                            + "' divides integers, which drops the remainder. Cast one of them, as in a::numeric / b."));
            Upstream upstream = pipeline.upstream();
            if (upstream != null && upstream.output().hold() == Micros.FOREVER) {
                warn.accept("its watermark never moves, because the outer join in " + upstream.name()
                        + " allows rows for ever. Nothing is published here without 'finish'.");
            }
            if (upstream != null) {
                pipeline.windowing().ifPresent(windowing -> rollUp(windowing, upstream, warn));
            }
        }
        return warnings;
    }

    private static Optional<String> capturedResults(Definition definition, Input input) {
        Capture capture = input.capture();
        if (capture == null || capture.databaseVariable() != null) {
            return Optional.empty();
        }
        return Pattern.compile("(?i)\\btm_(\\w+)\"?\\s*\\.")
                .matcher(capture.source())
                .results()
                .map(schema -> schema.group(1).toLowerCase(Locale.ROOT))
                .filter(definition.pipelines()::containsKey)
                .findFirst()
                .map(pipeline -> Captured.aRunBehind(input, pipeline));
    }

    private static boolean dividesIntegers(Rules.Derived metric) {
        return metric.column().type() == Type.INTEGER
                && metric.expression().sql().contains(" / ")
                && !metric.expression().sql().contains("::");
    }

    private static void rollUp(Windowing ours, Upstream upstream, Consumer<String> warn) {
        long needed = upstream.lateness().orElse(0);
        if (ours.allowed() < needed) {
            warn.accept(
                    "late.allowed is shorter than " + Micros.formatDuration(needed) + ", so it can refuse rows that "
                            + upstream.name() + " still gives, and the two will then disagree.");
        }
        Windowing theirs = upstream.output().windows();
        if (theirs == null || theirs.hasSessions() || ours.hasSessions()) {
            return;
        }
        if (theirs.shape() instanceof WindowShape.Grid grid && grid.slide() < grid.size()) {
            warn.accept(
                    "the windows of " + upstream.name() + " overlap, so a roll-up counts each event several times.");
        } else if (!nests(assigner(theirs.shape()), assigner(ours.shape()))) {
            warn.accept(
                    "the windows of " + upstream.name()
                            + " do not always lie within one of its own, and each is counted wholly on one side. Roll up windows that nest, such as days in months, in the same zone.");
        }
    }

    private static Assigner assigner(WindowShape shape) {
        return Assigner.of(
                shape instanceof WindowShape.Calendar calendar && calendar.zoneColumn() != null
                        ? calendar.in(ANY_ZONE)
                        : shape);
    }

    /** Whether every bound of the outer windows is also a bound of the inner ones. */
    private static boolean nests(Assigner inner, Assigner outer) {
        long time = FIRST_TRIED;
        for (int tried = 0; tried < WINDOWS_TRIED && time < Micros.LATEST; tried++) {
            List<Span> windows = outer.windowsOf(time, Key.EMPTY.fields());
            for (Span window : List.of(windows.get(0), windows.get(windows.size() - 1))) {
                if (LongStream.of(window.start(), window.end())
                        .anyMatch(bound -> inner.windowsOf(bound, Key.EMPTY.fields())
                                        .get(0)
                                        .start()
                                != bound)) {
                    return false;
                }
            }
            time = windows.get(windows.size() - 1).end();
        }
        return true;
    }
}
