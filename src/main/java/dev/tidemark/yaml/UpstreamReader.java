package dev.tidemark.yaml;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.LoadShedding;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Personal;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Unit;
import dev.tidemark.plan.ColumnUnits;
import dev.tidemark.plan.Output;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Upstream;
import dev.tidemark.plan.Windowing;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the settings that mean something else, or nothing, in a pipeline that reads another. */
final class UpstreamReader {
    private static final String DECIDED = "is decided once, in the first pipeline of a chain. Set it there";

    private final Section pipeline;
    private final Pipeline read;
    private final Output output;
    private final EventStream rows;
    private final Upstream upstream;
    private final long delay;

    UpstreamReader(Section pipeline, Pipeline read) {
        this.pipeline = pipeline;
        this.read = read;
        output = read.output().orElseThrow();
        Map<String, Unit> units = ColumnUnits.of(read);
        List<FileColumn> columns = output.columns().stream()
                .map(column -> FileColumn.plain(column.column()).inUnit(units.get(column.name())))
                .toList();
        // The rows arrive with their source events, so an as_known lookup must suit the arrivals of those.
        Column arrival =
                read.from().arrival() == null ? null : new Column(columns.size(), Column.ARRIVED_AT, Type.TIMESTAMP);
        rows = new EventStream(
                read.name(),
                columns,
                arrival,
                read.from().zone(),
                FileSettings.NONE,
                null,
                null,
                Column.EVENT_TIME,
                null,
                List.of(),
                LoadShedding.DEFER,
                null,
                Personal.NONE);
        pipeline.refuse(DECIDED, "dedup", "clock_offsets");
        pipeline.refuse("cannot take a pipeline's rows. Join the streams first, and read that pipeline", "join");
        delay = pipeline.optional("watermark", this::delay).orElse(0L);
        upstream = Upstream.of(read, pipeline.optional("time", this::time).orElse(null), delay);
    }

    Upstream upstream() {
        return upstream;
    }

    /** A stream with the upstream's columns. */
    EventStream rows() {
        return rows;
    }

    Scope scope() {
        Scope scope = Scope.of("the output of '" + read.name() + "'", output.columns());
        scope.add(Column.ARRIVED_AT, Type.TIMESTAMP);
        return scope;
    }

    Pipeline.Clock clock() {
        return new Pipeline.Clock(
                rows, Objects.requireNonNullElse(upstream.time(), Column.EVENT_TIME), Map.of(), null, null);
    }

    Pipeline.Watermark watermark() {
        return new Pipeline.Watermark(delay, 1, Micros.FOREVER, Micros.FOREVER);
    }

    /** The {@code late.allowed} of a window that states none. A pipeline with no operator has none to hand down. */
    OptionalLong inheritedLateness() {
        return read.operation().latePolicy().isPresent() ? upstream.lateness() : OptionalLong.empty();
    }

    private long delay(Node node) {
        Section watermark = pipeline.child(node, "the watermark", "delay", "batch", "column", "idle", "max_ahead");
        watermark.refuse(DECIDED, "batch", "column", "idle", "max_ahead");
        return watermark.optional("delay", Node::duration).orElse(0L);
    }

    private Column time(Node name) {
        if (name.text().equals(Column.ARRIVED_AT)) {
            throw name.problem(
                    "a pipeline that reads another cannot work in processing time. Set 'time: _arrived_at' in the first pipeline of the chain.");
        }
        return scope().findTime(name);
    }

    /** Refuses what would give wrong results on the upstream's rows. */
    void check(Pipeline reader) {
        if (reader.finish() && !read.finish()) {
            pipeline.refuse(
                    "needs 'finish: true' in " + read.name() + " too, or its pending rows would be missing", "finish");
        }
        if (output.changes()) {
            reader.operation()
                    .obstacleToChanges()
                    .filter(obstacle -> !obstacle.key().equals("late"))
                    .ifPresent(obstacle -> pipeline.refuse(
                            "cannot take the rows of " + read.name() + ", which change: " + obstacle.reason(),
                            obstacle.key()));
        }
        reader.windowing().ifPresent(windowing -> check(windowing, reader.rules()));
    }

    private void check(Windowing windowing, Rules rules) {
        if (windowing.backfill()) {
            pipeline.refuse("cannot have 'after: backfill' here: lateness " + DECIDED, "late");
        }
        if (output.areSessions() && windowing.allowed() < upstream.lateness().orElse(0)) {
            pipeline.refuse(
                    "must allow " + Micros.formatDuration(upstream.lateness().orElseThrow())
                            + ", because the rows are sessions. Otherwise it could take one half of a merge, and refuse the other",
                    "late");
        }
        if (windowing.groupBy().stream().anyMatch(column -> column.name().matches("window_(start|end)"))) {
            pipeline.refuse(
                    "cannot have window_start or window_end, which name this pipeline's own windows. Rename the column first, as in derive: {day: window_start}",
                    "group_by");
        }
        Set<String> aggregated = Stream.concat(
                        windowing.aggregates().stream()
                                .flatMap(aggregate -> Stream.ofNullable(aggregate.column()))
                                .map(Column::name),
                        rules.aggregated().stream().flatMap(input -> input.expression().columns().stream()))
                .collect(Collectors.toSet());
        Stream.ofNullable(output.windows())
                .flatMap(windows -> windows.aggregates().stream())
                .filter(given -> given.kind() == Aggregate.Kind.AVG_EXACT && aggregated.contains(given.name()))
                .forEach(given -> pipeline.refuse(
                        "cannot read '" + given.name()
                                + "', which is a fraction in text. Roll up a sum and a count, and divide them under 'metrics'",
                        "aggregates"));
    }
}
