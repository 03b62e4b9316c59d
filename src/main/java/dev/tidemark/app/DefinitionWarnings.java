package dev.tidemark.app;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Span;
import dev.tidemark.engine.window.Assigner;
import dev.tidemark.ingest.capture.Captured;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Upstream;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import dev.tidemark.store.expression.SqlText;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Finds what a definition is allowed to say, but what is likely to give other figures than its author expects. */
final class DefinitionWarnings {
    /**
     * A reader's windows are tried at this many consecutive places, which for days covers several changes of clocks.
     */
    private static final int WINDOWS_TRIED = 1500;

    private static final long FIRST_TRIED = Micros.of(Instant.parse("2024-01-01T00:00:00Z"));

    /** Stands for a zone that each row names. Its offset is not a whole or half hour, and it has summer time. */
    private static final ZoneId ANY_ZONE = ZoneId.of("Pacific/Chatham");

    private static final Pattern SIGN_OF_DECIMAL = Pattern.compile("::(numeric|double|real|interval)|\\d\\.\\d");

    /** For an aggregate of a reader: those of its upstream that it only seems to roll up. */
    private static final Map<Aggregate.Kind, Set<Aggregate.Kind>> DO_NOT_ROLL_UP = Map.of(
            Aggregate.Kind.SUM,
            Set.of(Aggregate.Kind.COUNT_DISTINCT),
            Aggregate.Kind.AVG,
            Set.of(Aggregate.Kind.AVG, Aggregate.Kind.PERCENTILE, Aggregate.Kind.STDDEV, Aggregate.Kind.VARIANCE));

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
                    .filter(metric -> dividesIntegers(metric.expression(), pipeline))
                    .forEach(
                            metric -> warn.accept(
                                    "the metric '" + metric.column().name()
                                            + "' divides integers, which drops the remainder. Cast one of them, as in a::numeric / b."));
            pipeline.lookups().stream()
                    .filter(lookup -> findsItsOwnRow(lookup, pipeline))
                    .forEach(lookup -> warn.accept("the lookup '" + lookup.name()
                            + "' finds each row itself. Add 'strict: true' to find the row before it."));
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

    /** PostgreSQL prints a cast on an integer that meets a decimal, so a division with no sign of one has none. */
    private static boolean dividesIntegers(Expression metric, Pipeline pipeline) {
        Set<String> notIntegers = pipeline.output().orElseThrow().columns().stream()
                .filter(column -> column.type() != Type.INTEGER)
                .map(ResultColumn::name)
                .collect(Collectors.toSet());
        return new SqlText(metric.sql())
                .divisions().stream()
                        .anyMatch(division -> !SIGN_OF_DECIMAL.matcher(division).find()
                                && Stream.of(division.split("\\W+")).noneMatch(notIntegers::contains));
    }

    private static boolean findsItsOwnRow(Lookup lookup, Pipeline pipeline) {
        return lookup.stream() != null
                && lookup.stream().name().equals(pipeline.from().name())
                && !lookup.strict()
                && lookup.at() instanceof Lookup.At.EventTime
                && lookup.match().stream()
                        .map(Column::name)
                        .toList()
                        .equals(lookup.dimension().key().stream()
                                .map(Column::name)
                                .toList());
    }

    /** Checks one of a reader's aggregates against the upstream's aggregate that it reads, if it reads one. */
    private static void aggregateOfAggregate(
            Aggregate ours, Windowing theirs, Upstream upstream, Consumer<String> warn) {
        if (ours.kind() == Aggregate.Kind.TIME_WEIGHTED_AVG && upstream.time() == null) {
            warn.accept("'" + ours.name() + "' holds each value from the end of its window in " + upstream.name()
                    + ". Set 'time: window_start' to hold it during that window.");
        }
        Set<Aggregate.Kind> unfit = DO_NOT_ROLL_UP.getOrDefault(ours.kind(), Set.of());
        theirs.aggregates().stream()
                .filter(read -> ours.column() != null
                        && ours.column().name().equals(read.name())
                        && unfit.contains(read.kind()))
                .forEach(read -> warn.accept("'" + ours.name() + "' is the " + Words.of(ours.kind())
                        + " of each window's " + Words.of(read.kind()) + ", which is not the " + Words.of(read.kind())
                        + " of all their events. Only counts, sums, minimums and maximums roll up exactly."));
    }

    private static void rollUp(Windowing ours, Upstream upstream, Consumer<String> warn) {
        long needed = upstream.lateness().orElse(0);
        if (ours.allowed() < needed) {
            warn.accept(
                    "late.allowed is shorter than " + Micros.formatDuration(needed) + ", so it can refuse rows that "
                            + upstream.name() + " still gives, and the two will then disagree.");
        }
        Windowing theirs = upstream.output().windows();
        if (theirs != null) {
            ours.aggregates().forEach(aggregate -> aggregateOfAggregate(aggregate, theirs, upstream, warn));
        }
        if (theirs == null || theirs.hasSessions() || ours.hasSessions()) {
            return;
        }
        if (theirs.shape() instanceof WindowShape.Grid grid && grid.slide() < grid.size()) {
            warn.accept(
                    "the windows of " + upstream.name() + " overlap, so a roll-up counts each event several times.");
        } else if (!nests(assigner(theirs.shape()), assigner(ours.shape()))) {
            warn.accept(
                    "the windows of " + upstream.name()
                            + " do not always lie within one of its own, and each is counted wholly on one side. Roll up windows that nest, such as days in months, with the same zone and offset.");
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
