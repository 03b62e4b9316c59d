package dev.tidemark.plan;

import static dev.tidemark.plan.ResultColumn.concat;
import static dev.tidemark.plan.ResultColumn.system;

import dev.tidemark.definition.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Releases rows in event-time order. */
public record Sort() implements Operation {
    @Override
    public List<String> placementSettings() {
        return List.of("sort");
    }

    @Override
    public Optional<List<Column>> partitionKey(int side) {
        return Optional.of(List.of());
    }

    @Override
    public Map<Relation, List<ResultColumn>> relations(List<ResultColumn> row) {
        return Map.of(
                Relation.ORDERED,
                concat(row, system(Role.ARRIVAL_INDEX, Role.POSITION, Role.RELEASED_INDEX, Role.SEQ)));
    }

    @Override
    public Map<String, String> columnComments(Pipeline pipeline) {
        return Map.of();
    }

    @Override
    public Optional<LatePolicy> latePolicy() {
        return Optional.of(new LatePolicy(
                OptionalLong.empty(), "the watermark had passed the row", "the watermark was past its time"));
    }

    @Override
    public Operation forTrial(long allowed, boolean rowsChange) {
        return this;
    }

    @Override
    public Optional<Obstacle> obstacleToChanges() {
        return Optional.of(new Obstacle("sort", "a row that has been released cannot be taken back"));
    }

    @Override
    public Optional<Output> output(Pipeline pipeline) {
        return Optional.of(Output.ofRows(pipeline, OptionalLong.of(0)));
    }

    @Override
    public DiffIdentity diffIdentity(Plan plan) {
        return DiffIdentity.ofEvents(plan);
    }

    @Override
    public Optional<Relation> destination() {
        return Optional.of(Relation.ORDERED);
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
        return visitor.sort();
    }
}
