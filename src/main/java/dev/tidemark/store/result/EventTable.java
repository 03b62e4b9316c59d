package dev.tidemark.store.result;

import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The columns of the events table, which has one row for each event that is not in a {@link BlockTable block}. They are
 * ordered by width, to avoid alignment padding. {@code _segment} and {@code _code} are stored between the two lists.
 *
 * @param wide the columns of eight bytes
 * @param varying the others
 */
record EventTable(List<ResultColumn> wide, List<ResultColumn> varying) {
    /** The code holds a side and an outcome in one small number: {@code outcome + SIDE * side}. */
    static final int SIDE = 16;

    /**
     * Stands for the outcome of a row that is late, and is not in {@code enriched}. It follows the outcomes' ordinals.
     */
    static final int LATE_AFTER_STOP = Outcome.CANCELLED.ordinal() + 1;

    /** The outcome that each code stands for. Without changes the list is shorter, as the stored statistics have it. */
    static Stream<Outcome> outcomesByCode(Plan plan) {
        Stream<Outcome> common = Stream.of(Outcome.values()).limit(Outcome.CANCELLED.ordinal());
        return plan.followsChanges() ? Stream.concat(common, Stream.of(Outcome.CANCELLED, Outcome.LATE)) : common;
    }

    static EventTable of(Plan plan) {
        List<ResultColumn> wide = new ArrayList<>(columns(
                plan,
                Role.ARRIVAL_INDEX,
                Role.SEQ,
                Role.EVENT_TIME,
                Role.WATERMARK_BEFORE,
                Role.WATERMARK_AFTER,
                Role.LOOKUP_VERSION));
        if (plan.hasUpstream()) {
            wide.addAll(columns(plan, Role.REPLACES_INDEX, Role.SOURCE_SEQ, Role.LEFT_SEQ, Role.RIGHT_SEQ));
        }
        return new EventTable(wide, columns(plan, Role.EVENT_ID, Role.COMPUTED));
    }

    /** The columns of {@code trace} and {@code enriched} with these roles, except those that a dimension holds. */
    static List<ResultColumn> columns(Plan plan, Role... roles) {
        return Stream.of(plan.columns(Relation.TRACE), plan.enrichedAndHidden())
                .flatMap(columns ->
                        Stream.of(roles).flatMap(role -> columns.stream().filter(column -> column.role() == role)))
                .filter(column -> column.role() != Role.COMPUTED
                        || plan.storage().originsOf(column).isEmpty())
                .distinct()
                .toList();
    }

    static int code(Event event) {
        return (event.isLateAfterStop() ? LATE_AFTER_STOP : event.outcome().ordinal()) + (event.isLeft() ? 0 : SIDE);
    }

    List<ResultColumn> all() {
        return Stream.concat(wide.stream(), varying.stream()).toList();
    }
}
