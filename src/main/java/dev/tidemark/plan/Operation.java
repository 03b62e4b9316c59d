package dev.tidemark.plan;

import dev.tidemark.definition.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A pipeline's operator, as its definition states it. Each implementation holds all that the rest of the program needs
 * to know about that operator. No method has a default, so a new operator cannot leave a question unanswered.
 */
public sealed interface Operation permits PassThrough, Windowing, Join, Sort, Timeline {
    /** The YAML keys that decide which row of the result an event goes to. A diff compares them between two runs. */
    List<String> placementSettings();

    /**
     * The columns whose values decide which rows must meet in one partition. An empty list puts all rows in one
     * partition, and no list at all means that rows need not meet.
     *
     * @param side 0 for the {@code from} stream, and 1 for a join's other stream
     */
    Optional<List<Column>> partitionKey(int side);

    /**
     * The relations that it adds to those that every replay has.
     *
     * @param row the input's columns, followed by the looked-up and derived ones
     */
    Map<Relation, List<ResultColumn>> relations(List<ResultColumn> row);

    /** What its own result columns mean, by name. */
    Map<String, String> columnComments(Pipeline pipeline);

    /** Empty if no row can be late. */
    Optional<LatePolicy> latePolicy();

    /**
     * The same operator under another {@code late.allowed}, for {@code tune}. It need only decide which rows are late,
     * and which windows are corrected.
     */
    Operation forTrial(long allowed, boolean rowsChange);

    /**
     * Why an operator cannot take a row back.
     *
     * @param key the YAML key that is to blame
     */
    record Obstacle(String key, String reason) {}

    /** Empty if it can follow a stream whose rows change. */
    Optional<Obstacle> obstacleToChanges();

    /** What it gives to a pipeline that reads it; empty if none can. */
    Optional<Output> output(Pipeline pipeline);

    DiffIdentity diffIdentity(Plan plan);

    /** The relation in which {@code explain} finds what became of an accepted event. */
    Optional<Relation> destination();

    <T> T accept(Visitor<T> visitor);

    /** For the layers above, which this package cannot name: the engine builds its operators with one. */
    interface Visitor<T> {
        T passThrough();

        T windowing(Windowing windowing);

        T join(Join join);

        T sort();

        T timeline();
    }
}
