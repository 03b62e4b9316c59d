package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.DiffIdentity;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Upstream;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.result.EventRows;
import dev.tidemark.store.result.Layout;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Fills {@code run/blocks.sql}, {@code run/digests.sql} and {@code run/events.sql}, which read a run's per-event rows.
 * In them, {@code r} is the stored event and {@code i} its row in the input.
 */
record DiffEvents(Pipeline pipeline, Layout layout, DiffColumns columns) {
    private static final String NO_TIME = "null::timestamptz";
    private static final String IS_REPLACED = "later._replaces_index is not null";

    /** Stands in for the event table of a timeline, which has none. */
    private static final String NO_EVENTS =
            "(select null::tid as _row_id, 0 as _segment, 0::bigint as _seq, 0 as _code where false)";

    /** Stands in for the blocks of a definition that stores none. */
    private static final String NO_BLOCKS =
            "(select null::tid as ctid, 0 as _segment, 0::bigint as _block, ''::bytea as _codes)";

    /** Where rows change, an event's digest also depends on later rows, so its block has no twin. Nor has it
     * where clock offsets are looked up, because twins are not compared by their times. */
    String blocks(String side) {
        Optional<String> table = isTimeline()
                        || pipeline.followsChanges()
                        || pipeline.offsetLookup().isPresent()
                ? Optional.empty()
                : layout.events().blockTable();
        List<String> compared = new ArrayList<>();
        for (String name : columns.lookups) {
            compared.add(lookups().stream()
                            .filter(own -> table.isPresent() && own.name().equals(name))
                            .findFirst()
                            .map(own -> "r." + Sql.name(own.version().name()))
                            .orElse("null::bigint[]")
                    + " as versions" + columns.lookupNumber(name));
        }
        // Which sliding windows an event missed follows from its watermark, by a rule that each run has.
        String missed = windows()
                .filter(windows -> table.isPresent() && windows.isSliding())
                .map(windows -> " || r._before || array_send(r._watermarks) || textsend("
                        + Sql.literal(windows.lastClosed()) + ")")
                .orElse("");
        compared.add(0, "r._codes" + missed + " as outcomes");
        return SqlTemplate.of(getClass(), "run/blocks.sql")
                .with("side", side)
                .with("block_table", table.orElse(NO_BLOCKS))
                .with("can_pair", table.isPresent() ? "runs.reads_candidates" : "false")
                .with("compared", SqlTemplate.selectList(compared))
                .render();
    }

    String digests(String side) {
        if (pipeline.upstream() != null) {
            return new GivenRows(pipeline.upstream(), layout.events(), side).digests();
        }
        String digest = "r._code::bigint";
        for (Lookup lookup : lookups()) {
            digest = "hashint8extended(coalesce(" + value(lookup.version()) + ", 0), " + digest + ")";
        }
        if (pipeline.offsetLookup().isPresent()) {
            digest = "timestamp_hash_extended(coalesce(" + traced(Role.EVENT_TIME)
                    + " at time zone 'UTC', '-infinity'), " + digest + ")";
        }
        if (pipeline.followsChanges()) {
            digest = "hashint8extended((" + IS_REPLACED + ")::integer + 2 * (own._arrival_index is not null)::integer, "
                    + digest + ")";
        }
        String replaced = ifRowsChange("run/replaced.sql", side);
        return (replaced.isEmpty() ? "" : replaced + "\n\n")
                + SqlTemplate.of(getClass(), "run/digests.sql")
                        .with("join_replaced", ifRowsChange("run/join_replaced.sql", side))
                        .with("replaced_digests", ifRowsChange("run/replaced_digests.sql", side))
                        .with("side", side)
                        .with("event_table", table("", "run/unpaired_slots.sql", side))
                        .with("digest", digest)
                        .with(
                                "last_closed",
                                windows().map(WindowSql::lastClosed).orElse(NO_TIME))
                        .render();
    }

    String inFull(String side) {
        String counted = Outcome.ACCEPTED.ordinal()
                + (pipeline.windowing().filter(Windowing::backfill).isPresent()
                        ? ", " + Outcome.BACKFILLED.ordinal()
                        : "");
        List<String> selected = new ArrayList<>(lookupColumns());
        selected.addAll(contribution());
        List<Column> bounds = pipeline.windowing().map(Windowing::bounds).orElse(List.of());
        bounds.forEach(bound -> selected.add(value(bound) + " as own" + bound.name()));
        Upstream upstream = pipeline.upstream();
        SqlTemplate template = SqlTemplate.of(getClass(), upstream == null ? "run/events.sql" : "run/given_rows.sql")
                .with("side", side)
                .with("event_table", upstream == null ? wanted(side) : table())
                .with("event_id", traced(Role.EVENT_ID))
                .with("event_time", isTimeline() ? NO_TIME : traced(Role.EVENT_TIME))
                .with("stream", traced(Role.STREAM))
                .with("outcome", traced(Role.OUTCOME))
                .with("reached_operator", "r._code <= " + Outcome.BACKFILLED.ordinal())
                .with("counted", "r._code in (" + counted + ")")
                .with("follows_changes", String.valueOf(pipeline.followsChanges()))
                .with("replaced", pipeline.followsChanges() ? "(" + IS_REPLACED + ")" : "false")
                .with("replacing_index", pipeline.followsChanges() ? "own._arrival_index" : "null::bigint")
                .with("join_replaced", ifRowsChange("run/join_replaced.sql", side))
                .with("closed_until", windows().map(WindowSql::closedUntil).orElse(NO_TIME))
                .with("distinct_values", unshownInputs())
                .with("columns", SqlTemplate.selectList(selected))
                .with("is_near_differences", isNearDifferences())
                .with("joins", joins(side));
        return (upstream == null ? template : new GivenRows(upstream, layout.events(), side).fill(template)).render();
    }

    /**
     * Sessions cannot do with the candidates, but need no event from more than a gap before the first difference. A
     * session that this cuts short still starts before that difference, and so is taken for none.
     */
    private String isNearDifferences() {
        if (!(pipeline.windowing().map(Windowing::shape).orElse(null) instanceof WindowShape.Session session)) {
            return "true";
        }
        String start = columns.keyAlias(pipeline.diffIdentity().keys().get(0));
        return "(not runs.same_placement or " + traced(Role.EVENT_TIME) + " >= (select min(" + start
                + ") from differences) - " + WindowSql.interval(session.gap()) + ")";
    }

    /** Fills a template that only pipelines whose rows change need. */
    private String ifRowsChange(String file, String side) {
        String replaced = "(select %s(_replaces_index) from " + side + "_replaced)";
        return layout.events()
                .replacements()
                .map(table -> SqlTemplate.of(getClass(), file)
                        .with("side", side)
                        .with("replacement_table", table)
                        .with("event_table", table())
                        .with("in_range", EventRows.between(replaced.formatted("min"), replaced.formatted("max")))
                        .render())
                .orElse("");
    }

    String table() {
        return isTimeline() ? NO_EVENTS : layout.events().stored();
    }

    /** The candidates if those suffice, and otherwise all events. */
    private String wanted(String side) {
        return table(
                SqlTemplate.of(getClass(), "run/wanted_rows.sql")
                        .with("side", side)
                        .render(),
                "run/wanted_slots.sql",
                side);
    }

    /** Some of the events. Those in blocks are chosen by a template. */
    private String table(String chosenRows, String slots, String side) {
        return isTimeline()
                ? NO_EVENTS
                : layout.events()
                        .stored(
                                chosenRows,
                                blocks -> SqlTemplate.of(getClass(), slots)
                                        .with("side", side)
                                        .with("block_table", blocks)
                                        .render());
    }

    boolean isTimeline() {
        return pipeline.diffIdentity().relation() == Relation.TIMELINE;
    }

    boolean hasSessions() {
        return windows().filter(WindowSql::isSession).isPresent();
    }

    /** Whether {@code diff} must read an event's input row: for its time or group or, where rows change, for its id. */
    boolean isPlacedByInput() {
        return pipeline.followsChanges()
                || pipeline.windowing()
                        .map(windowing -> windowing.groupBy().stream().anyMatch(this::isInput)
                                || !layout.events()
                                        .streams(traced(List.of(Role.EVENT_TIME)))
                                        .isEmpty())
                        .orElse(true);
    }

    /** The lookups that events go through. */
    List<Lookup> lookups() {
        return isTimeline() ? List.of() : pipeline.lookups();
    }

    /** The columns through which a lookup can change what an event contributes. */
    List<Column> inResult() {
        return pipeline.windowing().map(Windowing::columnsRead).orElseGet(pipeline::computed);
    }

    private Optional<WindowSql> windows() {
        return pipeline.windowing().map(WindowSql::new);
    }

    private boolean resultsAreEvents() {
        return pipeline.diffIdentity().relation() == Relation.ENRICHED;
    }

    /** Joins the streams and dimensions that hold values which the results do not store. */
    private String joins(String side) {
        boolean readsInput = pipeline.windowing()
                .map(windowing -> windowing.columnsRead().stream().anyMatch(this::isInput))
                .orElseGet(this::resultsAreEvents);
        List<ResultColumn> enriched = layout.plan().columns(Relation.ENRICHED);
        List<ResultColumn> read = new ArrayList<>(traced(List.of(Role.EVENT_ID, Role.EVENT_TIME)));
        read.addAll(readsInput ? enriched : List.of());
        return layout.events().streams(read).stream()
                .map(stream -> SqlTemplate.of(getClass(), "run/join_input.sql")
                                .with("side", side)
                                .with("input_table", stream.table())
                                .with("alias", stream.alias())
                                .render()
                        + "\n")
                .collect(joining("", "", "   " + layout.events().joinDimensions(enriched)))
                .stripTrailing();
    }

    /** For each lookup that the pipeline ever had: the version that it found, and the values. See run/blame.sql. */
    private List<String> lookupColumns() {
        List<String> selected = new ArrayList<>();
        for (String name : columns.lookups) {
            Optional<Lookup> lookup =
                    lookups().stream().filter(own -> own.name().equals(name)).findFirst();
            int number = columns.lookupNumber(name);
            selected.add(lookup.map(own -> value(own.version())).orElse("null::bigint") + " as version" + number);
            selected.add(asJson(lookup.map(Blame::found).orElse(List.of())) + " as found" + number);
        }
        return selected;
    }

    /** The keys and values that the event alone decides. Its window, or its partner in a join, is found later. */
    private List<String> contribution() {
        DiffIdentity compared = pipeline.diffIdentity();
        return columns.select(compared, column -> switch (column.role()) {
            case GROUP -> value(column.column());
            case AGGREGATE -> Shares.in(pipeline.windowing().orElseThrow(), column.name(), this::value);
            default -> resultsAreEvents() ? layout.events().value(column) : "null";
        });
    }

    /** What can change an aggregate although the event's share stays: a value that is counted once, or a restated time. */
    private String unshownInputs() {
        boolean timeMatters = pipeline.offsetLookup().isPresent()
                && pipeline.windowing().stream()
                        .flatMap(windowing -> windowing.aggregates().stream())
                        .map(Aggregate::kind)
                        .anyMatch(EnumSet.of(
                                Aggregate.Kind.FIRST, Aggregate.Kind.LAST, Aggregate.Kind.TIME_WEIGHTED_AVG)::contains);
        String distinct = asJson(countedDistinct());
        return timeMatters ? "jsonb_build_array(" + distinct + ", " + traced(Role.EVENT_TIME) + ")" : distinct;
    }

    private List<Column> countedDistinct() {
        return pipeline.windowing().stream()
                .flatMap(windowing -> windowing.aggregates().stream())
                .filter(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT)
                .flatMap(aggregate -> Stream.ofNullable(aggregate.column()))
                .toList();
    }

    private String asJson(List<Column> fields) {
        return fields.isEmpty()
                ? "null::jsonb"
                : fields.stream().map(this::value).collect(joining(", ", "to_jsonb(row(", "))"));
    }

    private String traced(Role role) {
        return traced(List.of(role)).stream()
                .map(layout.events()::value)
                .findFirst()
                .orElse("''::text");
    }

    private List<ResultColumn> traced(List<Role> roles) {
        return layout.plan().columns(Relation.TRACE, roles);
    }

    private String value(Column column) {
        return enriched(column).map(stored -> layout.events().value(stored)).orElse("i." + Sql.name(column.name()));
    }

    private boolean isInput(Column column) {
        return enriched(column).map(ResultColumn::isInput).orElse(true);
    }

    private Optional<ResultColumn> enriched(Column column) {
        return layout.plan().enrichedAndHidden().stream()
                .filter(candidate -> candidate.name().equals(column.name()))
                .findFirst();
    }
}
