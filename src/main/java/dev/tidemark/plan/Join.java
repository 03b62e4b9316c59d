package dev.tidemark.plan;

import static dev.tidemark.plan.ResultColumn.concat;
import static dev.tidemark.plan.ResultColumn.system;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Selected;
import dev.tidemark.definition.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/**
 * An interval join. It pairs rows with equal keys whose event times satisfy {@code left + low <= right <= left + high}.
 *
 * @param allowed how far behind the watermark a row may be and still be joined
 * @param isSelfJoin whether both sides are rows of one stream
 * @param asKnown whether a pair counts only if its right row arrived first
 */
public record Join(
        List<Column> leftKey,
        List<Column> rightKey,
        long low,
        long high,
        Kind type,
        List<Selected> select,
        long allowed,
        boolean isSelfJoin,
        boolean asKnown)
        implements Operation {
    public enum Kind {
        INNER,
        LEFT,
        FULL
    }

    @Override
    public List<String> placementSettings() {
        return List.of("join");
    }

    @Override
    public Optional<List<Column>> partitionKey(int side) {
        return Optional.of(side == 0 ? leftKey : rightKey);
    }

    @Override
    public Map<Relation, List<ResultColumn>> relations(List<ResultColumn> row) {
        List<Column> partners = select.stream()
                .map(selected -> new Column(
                        selected.theirs().position(),
                        selected.ours().name(),
                        selected.ours().type()))
                .toList();
        return Map.of(
                Relation.MATCHES,
                concat(
                        row,
                        ResultColumn.of(Role.PARTNER, partners),
                        system(Role.LEFT_INDEX, Role.RIGHT_INDEX, Role.MATCH_STATUS, Role.DECIDED_INDEX, Role.SEQ)));
    }

    @Override
    public Map<String, String> columnComments(Pipeline pipeline) {
        String right = pipeline.streams().get(isSelfJoin ? 0 : 1).name();
        return select.stream()
                .collect(Collectors.toMap(
                        selected -> selected.ours().name(),
                        selected -> "The partner's " + right + "."
                                + selected.theirs().name()));
    }

    @Override
    public Optional<LatePolicy> latePolicy() {
        return Optional.of(new LatePolicy(
                OptionalLong.of(allowed),
                "the watermark had passed the row",
                "the watermark was more than " + Micros.formatDuration(allowed) + " (late.allowed) past its time"));
    }

    @Override
    public Operation forTrial(long otherAllowance, boolean rowsChange) {
        return new Join(leftKey, rightKey, low, high, type, select, otherAllowance, isSelfJoin, asKnown);
    }

    @Override
    public Optional<Obstacle> obstacleToChanges() {
        return Optional.of(new Obstacle("join", "a pair that has been matched cannot be taken back"));
    }

    @Override
    public Optional<Output> output(Pipeline pipeline) {
        // A row is given only once its partner has come, or can no longer come.
        long hold = switch (type) {
            case INNER -> Math.max(high, 0);
            case LEFT -> Micros.plus(Math.max(high, 0), allowed);
            case FULL -> Micros.plus(Math.max(Math.max(high, -low), 0), allowed);
        };
        List<ResultColumn> columns = concat(
                pipeline.row(),
                ResultColumn.of(
                        Role.PARTNER, select.stream().map(Selected::ours).toList()));
        return Optional.of(new Output(
                columns,
                system(Role.LEFT_SEQ, Role.RIGHT_SEQ),
                /* changes= */ false,
                /* repeats= */ false,
                hold,
                OptionalLong.of(allowed),
                null));
    }

    @Override
    public DiffIdentity diffIdentity(Plan plan) {
        // Arrival indexes shift when a load is voided, so a pair is known by the _seq of its two rows.
        List<Column> pair =
                List.of(new Column(0, "_left_seq", Type.INTEGER), new Column(1, "_right_seq", Type.INTEGER));
        return new DiffIdentity(
                Relation.MATCHES,
                ResultColumn.of(Role.SEQ, pair),
                plan.columns(Relation.MATCHES, List.of(Role.INPUT, Role.COMPUTED, Role.PARTNER)));
    }

    @Override
    public Optional<Relation> destination() {
        return Optional.of(Relation.MATCHES);
    }

    @Override
    public <T> T accept(Visitor<T> visitor) {
        return visitor.join(this);
    }

    /** Whether a row of this time is refused at a watermark. */
    public boolean refuses(long time, long watermark) {
        return Micros.plus(time, allowed) < watermark;
    }
}
