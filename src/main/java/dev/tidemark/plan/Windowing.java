package dev.tidemark.plan;

import static dev.tidemark.plan.ResultColumn.concat;
import static dev.tidemark.plan.ResultColumn.system;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.WindowShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Aggregates rows by window and group.
 *
 * @param metrics expressions over a window's {@link #row}
 * @param bounds where each row has its own zone, the hidden columns that hold its window's start and end
 * @param allowed how long after its end a window takes rows; may be {@link Micros#FOREVER}
 * @param backfill whether a closed window sets rows aside instead of refusing them
 */
public record Windowing(
        WindowShape shape,
        List<Column> groupBy,
        List<Aggregate> aggregates,
        List<Rules.Derived> metrics,
        List<Column> bounds,
        long allowed,
        boolean backfill)
        implements Operation {
    static final String PREVIOUS = "_previous_";

    @Override
    public List<String> placementSettings() {
        return List.of("window", "group_by");
    }

    @Override
    public Optional<List<Column>> partitionKey(int side) {
        return Optional.of(keyColumns());
    }

    @Override
    public Map<Relation, List<ResultColumn>> relations(List<ResultColumn> row) {
        List<ResultColumn> window = window();
        List<ResultColumn> publication = concat(
                window,
                system(
                        Role.REVISION,
                        Role.PUBLICATION_KIND,
                        Role.TRIGGER,
                        Role.ARRIVAL_INDEX,
                        Role.WATERMARK,
                        Role.EVENT_ID));
        return Map.of(
                Relation.WINDOWS, concat(window, system(Role.WINDOW_STATUS, Role.REVISION)),
                Relation.PUBLICATIONS, publication,
                Relation.CORRECTIONS, concat(publication, aggregateColumns(Role.PREVIOUS_AGGREGATE, PREVIOUS)));
    }

    @Override
    public Map<String, String> columnComments(Pipeline pipeline) {
        Map<String, String> comments = new HashMap<>();
        for (Aggregate aggregate : aggregates) {
            comments.put(aggregate.name(), aggregate.call());
            comments.put(PREVIOUS + aggregate.name(), aggregate.call() + " in the revision before");
        }
        for (Rules.Derived metric : metrics) {
            String written = "Metric: " + metric.expression().readable();
            comments.put(metric.column().name(), written);
            comments.put(PREVIOUS + metric.column().name(), written + ", in the revision before");
        }
        return comments;
    }

    @Override
    public Optional<LatePolicy> latePolicy() {
        String window = hasSessions() ? "its session, or of one that it overlaps" : "its window";
        return Optional.of(new LatePolicy(
                OptionalLong.of(allowed),
                "the window had closed",
                "the watermark was at least " + Micros.formatDuration(allowed) + " (late.allowed) past the end of "
                        + window));
    }

    @Override
    public Operation forTrial(long otherAllowance, boolean rowsChange) {
        // A change corrects a window only if it alters an aggregate.
        return new Windowing(
                shape, groupBy, rowsChange ? aggregates : List.of(), List.of(), bounds, otherAllowance, backfill);
    }

    @Override
    public Optional<Obstacle> obstacleToChanges() {
        if (hasSessions()) {
            return Optional.of(
                    new Obstacle("window", "a session cannot be split again when one of its rows is taken out"));
        }
        return backfill
                ? Optional.of(new Obstacle(
                        "late", "'after: backfill' can add a row to a closed window, but cannot take one out"))
                : Optional.empty();
    }

    @Override
    public Optional<Output> output(Pipeline pipeline) {
        List<ResultColumn> row = row();
        List<ResultColumn> key = IntStream.range(0, 2 + groupBy.size())
                .mapToObj(i -> row.get(i).asRowColumn(i))
                .toList();
        // Sessions take an upstream's rows one at a time, and publish after each.
        boolean repeats = hasSessions() && pipeline.upstream() != null;
        return Optional.of(new Output(
                row, key, /* changes= */ true, repeats, 0, OptionalLong.of(backfill ? Micros.FOREVER : allowed), this));
    }

    @Override
    public DiffIdentity diffIdentity(Plan plan) {
        return new DiffIdentity(
                Relation.WINDOWS,
                plan.columns(Relation.WINDOWS, List.of(Role.WINDOW_START, Role.WINDOW_END, Role.GROUP)),
                plan.columns(Relation.WINDOWS, List.of(Role.AGGREGATE)));
    }

    @Override
    public Optional<Relation> destination() {
        return Optional.of(Relation.WINDOWS);
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
        return visitor.windowing(this);
    }

    /**
     * The columns that tell the operator's rows apart. Windows in two zones can share their end, so the bounds then
     * follow the groups.
     */
    public List<Column> keyColumns() {
        return bounds.isEmpty()
                ? groupBy
                : Stream.concat(groupBy.stream(), bounds.stream()).toList();
    }

    /** The columns that decide what a row contributes, and to which window. */
    public List<Column> columnsRead() {
        Stream<Column> zone = shape instanceof WindowShape.Calendar calendar
                ? Stream.ofNullable(calendar.zoneColumn())
                : Stream.empty();
        return Stream.of(
                        groupBy.stream(),
                        zone,
                        aggregates.stream().flatMap(aggregate -> Stream.ofNullable(aggregate.column())))
                .flatMap(Function.identity())
                .toList();
    }

    public boolean hasSessions() {
        return shape instanceof WindowShape.Session;
    }

    /** A window as one row, numbered from 0: its start and end, its groups, its aggregates and its metrics. */
    public List<ResultColumn> row() {
        List<ResultColumn> columns = window();
        return IntStream.range(0, columns.size())
                .mapToObj(i -> columns.get(i).at(i))
                .toList();
    }

    private List<ResultColumn> window() {
        return concat(
                system(Role.WINDOW_START, Role.WINDOW_END),
                ResultColumn.of(Role.GROUP, groupBy),
                aggregateColumns(Role.AGGREGATE, ""));
    }

    /** The aggregates, and then the metrics. */
    private List<ResultColumn> aggregateColumns(Role role, String prefix) {
        List<ResultColumn> columns = new ArrayList<>();
        for (Aggregate aggregate : aggregates) {
            Column column = new Column(columns.size(), prefix + aggregate.name(), aggregate.type());
            columns.add(new ResultColumn(column, role, aggregate.isList(), /* counted= */ true));
        }
        for (Rules.Derived metric : metrics) {
            columns.add(ResultColumn.of(
                    role,
                    new Column(
                            columns.size(),
                            prefix + metric.column().name(),
                            metric.column().type())));
        }
        return columns;
    }
}
