package dev.tidemark.plan;

import dev.tidemark.definition.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** The operator of a pipeline that names none: every row that gets this far is accepted. */
public record PassThrough() implements Operation {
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
        return Map.of();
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
        Upstream upstream = pipeline.upstream();
        return Optional.of(Output.ofRows(pipeline, upstream == null ? OptionalLong.empty() : upstream.lateness()));
    }

    @Override
    public DiffIdentity diffIdentity(Plan plan) {
        return DiffIdentity.ofEvents(plan);
    }

    @Override
    public Optional<Relation> destination() {
        return Optional.empty();
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
        return visitor.passThrough();
    }
}
