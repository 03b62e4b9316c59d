package dev.tidemark.plan;

import static dev.tidemark.plan.ResultColumn.concat;
import static dev.tidemark.plan.ResultColumn.system;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Lays a dimension out over time, joined to others. It reads no stream, so it has no events and no watermark. */
public record Timeline(Dimension from) implements Operation {
    @Override
    public List<String> placementSettings() {
        return List.of();
    }

    @Override
    public Optional<List<Column>> partitionKey(int side) {
        return Optional.empty();
    }

    @Override
    public Map<Relation, List<ResultColumn>> relations(List<ResultColumn> row) {
        List<ResultColumn> values = Stream.concat(
                        from.content().stream(),
                        row.stream().filter(column -> !column.isInput()).map(ResultColumn::column))
                .map(column ->
                        ResultColumn.of(from.key().contains(column) ? Role.TIMELINE_KEY : Role.TIMELINE_VALUE, column))
                .toList();
        return Map.of(Relation.TIMELINE, concat(values, system(Role.VALID_FROM, Role.VALID_TO)));
    }

    @Override
    public Map<String, String> columnComments(Pipeline pipeline) {
        return Map.of();
    }

    @Override
    public Optional<LatePolicy> latePolicy() {
        return Optional.empty();
    }

    @Override
    public Operation forTrial(long allowed, boolean rowsChange) {
        return this;
    }

    @Override
    public Optional<Obstacle> obstacleToChanges() {
        return Optional.empty();
    }

    @Override
    public Optional<Output> output(Pipeline pipeline) {
        return Optional.empty();
    }

    @Override
    public DiffIdentity diffIdentity(Plan plan) {
        return new DiffIdentity(
                Relation.TIMELINE,
                plan.columns(Relation.TIMELINE, List.of(Role.TIMELINE_KEY, Role.VALID_FROM, Role.VALID_TO)),
                plan.columns(Relation.TIMELINE, List.of(Role.TIMELINE_VALUE)));
    }

    @Override
    public Optional<Relation> destination() {
        return Optional.empty();
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
        return visitor.timeline();
    }
}
