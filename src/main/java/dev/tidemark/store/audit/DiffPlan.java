package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Selected;
import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.model.PipelineVersion;
import dev.tidemark.plan.DiffIdentity;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Windowing;
import dev.tidemark.store.Sql;
import dev.tidemark.store.result.Layout;
import dev.tidemark.store.result.ResultViews;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of SQL with which {@link DiffQuery} reads a run of one definition. Every definition's pieces give the same
 * columns, so any two runs can be compared. {@code tidemark_store.diff_query} fills what stands in angle brackets.
 */
final class DiffPlan {
    private final PipelineVersion version;
    private final Pipeline pipeline;
    private final Layout layout;
    private final DiffIdentity compared;
    private final DiffColumns columns;
    private final @Nullable Windowing windowing;

    DiffPlan(PipelineVersion version, DiffColumns columns) {
        this.version = version;
        this.columns = columns;
        pipeline = version.pipeline();
        layout = Layout.of(version);
        compared = pipeline.diffIdentity();
        windowing = pipeline.windowing().orElse(null);
    }

    Map<String, String> parts() {
        DefinitionHashes hashes = DefinitionHashes.of(version);
        Map<String, String> parts = new TreeMap<>();
        parts.put("meaning", hashes.whole());
        parts.put("placement", hashes.placement());
        parts.put("lookups", hashes.lookups());
        parts.put("rules", hashes.rules());
        parts.put("values", hashes.values());
        parts.put("sessions", String.valueOf(windowing != null && windowing.shape() instanceof WindowShape.Session));
        parts.put("needs_input", String.valueOf(needsInput()));
        parts.put("timeline", String.valueOf(isTimeline()));
        parts.put("streams", layout.plan().streams().stream().collect(joining("\",\"", "{\"", "\"}")));
        parts.put("views", views());
        parts.put("marks", marks());
        parts.put("events", events());
        parts.put("results", results());
        parts.put("shares", shares());
        parts.put("versions", versions());
        parts.putAll(
                new Blame(pipeline, lookups(), columns).parts(windowing == null ? pipeline.computed() : readColumns()));
        return parts;
    }

    private boolean isTimeline() {
        return compared.relation() == Relation.TIMELINE;
    }

    /** Whether the input's own columns say which row of the result an event is in, or are that row. */
    private boolean needsInput() {
        return windowing == null || windowing.groupBy().stream().anyMatch(this::isOwn);
    }

    private boolean isOwn(Column column) {
        return value(column.name()).startsWith("i.");
    }

    /** The views that show what the functions do: whoever may not read them may not call those. */
    private String views() {
        return (isTimeline()
                        ? Stream.of(Relation.TIMELINE)
                        : Stream.of(compared.relation(), Relation.TRACE, Relation.ENRICHED))
                .map(relation -> ResultViews.schema(pipeline.name()) + "." + relation + "_by_run")
                .collect(joining(" "));
    }

    private String eventsTable() {
        return isTimeline()
                ? "(select null::tid as ctid, 0 as _segment, 0::bigint as _seq, 0 as _code, '' as _event_id,"
                        + " null::timestamptz as _event_time where false)"
                : layout.table(Relation.TRACE);
    }

    /** As little of each event as shows whether it can have changed: its outcome, its versions, its open windows. */
    private String marks() {
        String mark = "r._code::bigint";
        for (Lookup lookup : lookups()) {
            mark = "hashint8extended(coalesce(r." + Sql.name(lookup.version().name()) + ", 0), " + mark + ")";
        }
        return "select r._seq, r.ctid as place, " + mark + " as mark, "
                + (windowing == null ? "null::timestamptz" : new WindowSql(windowing, layout).lastClosed())
                + " as closed from " + eventsTable() + " as r where r._segment = any ('<unshared>')";
    }

    /** Each wanted event: what became of it, its group, and what it gives to each aggregate. */
    private String events() {
        List<Column> read = readColumns();
        boolean backfills = windowing != null && windowing.backfill();
        StringBuilder select = new StringBuilder("select r._seq, r._event_id, r._event_time, ")
                .append(isTimeline() ? "''::text" : layout.value(Relation.TRACE, traced("_stream")))
                .append(" as stream, ")
                .append(isTimeline() ? "''::text" : layout.value(Relation.TRACE, traced("_outcome")))
                .append(" as outcome, r._code <= " + Outcome.BACKFILLED.ordinal() + " as enriched, r._code in (")
                .append(Outcome.ACCEPTED.ordinal())
                .append(backfills ? ", " + Outcome.BACKFILLED.ordinal() : "")
                .append(") as counted, ")
                .append(windowing == null ? "null::timestamptz" : new WindowSql(windowing, layout).closedUntil())
                .append(" as closed_until");
        for (int i = 0; i < columns.lookups.size(); i++) {
            Optional<Lookup> lookup = lookup(columns.lookups.get(i));
            select.append(", ")
                    .append(lookup.map(found -> value(found.version().name())).orElse("null::bigint"))
                    .append(" as version" + i + ", ")
                    .append(asJson(lookup.map(Blame::found).orElse(List.of())))
                    .append(" as found" + i);
        }
        if (windowing != null) {
            List<Aggregate> aggregates = windowing.aggregates();
            select.append(DiffColumns.fill(columns.keys, groups(), column -> value(column.name())))
                    .append(DiffColumns.fill(
                            columns.values,
                            compared.values(),
                            column -> share(aggregates.get(compared.values().indexOf(column)))));
        } else {
            boolean byEvent = compared.relation() == Relation.ENRICHED;
            select.append(DiffColumns.fill(columns.keys, byEvent ? compared.keys() : List.of(), column -> "r._seq"))
                    .append(DiffColumns.fill(
                            columns.values, byEvent ? compared.values() : List.of(), column -> value(column.name())));
        }
        select.append(", " + asJson(distinctColumns()) + " as unshown from " + eventsTable() + " as r");
        if (read.stream().anyMatch(this::isOwn)) {
            select.append(" left join " + Sql.table(pipeline.from()) + " as i on i._seq = r._seq and <wanted inputs>");
        }
        return select + " where <wanted events>";
    }

    private List<ResultColumn> groups() {
        return compared.keys().subList(2, compared.keys().size());
    }

    /** The columns of an event that {@link #events} reads. */
    private List<Column> readColumns() {
        if (windowing == null) {
            return compared.relation() == Relation.ENRICHED ? pipeline.from().columns() : List.of();
        }
        return Stream.concat(
                        windowing.groupBy().stream(),
                        windowing.aggregates().stream().flatMap(aggregate -> Stream.ofNullable(aggregate.column())))
                .toList();
    }

    /** A count of distinct values has no share to show, but changes with the value. */
    private List<Column> distinctColumns() {
        return windowing == null
                ? List.of()
                : windowing.aggregates().stream()
                        .filter(aggregate -> aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT)
                        .flatMap(aggregate -> Stream.ofNullable(aggregate.column()))
                        .toList();
    }

    private String share(Aggregate aggregate) {
        Column column = aggregate.column();
        if (column == null) {
            return "1";
        }
        String value = value(column.name());
        return switch (aggregate.kind()) {
            case COUNT -> "(" + value + " is not null)::integer";
            case COUNT_DISTINCT -> "null";
            case LIST -> "case when " + value + " is not null then array[" + value + "] end";
            case AVG_EXACT -> "trim_scale(" + value + "::numeric)";
            case SUM, MIN, MAX, AVG, FIRST, LAST, PERCENTILE -> value;
        };
    }

    /** Those that its events go through. */
    private List<Lookup> lookups() {
        return isTimeline() ? List.of() : pipeline.lookups();
    }

    private Optional<Lookup> lookup(String name) {
        return lookups().stream().filter(lookup -> lookup.name().equals(name)).findFirst();
    }

    private String asJson(List<Column> of) {
        return of.isEmpty()
                ? "null::jsonb"
                : of.stream().map(column -> value(column.name())).collect(joining(", ", "to_jsonb(row(", "))"));
    }

    private String value(String name) {
        return layout.plan().columns(Relation.ENRICHED).stream()
                .filter(column -> column.name().equals(name))
                .map(column -> layout.value(Relation.ENRICHED, column))
                .findFirst()
                .orElse("i." + Sql.name(name));
    }

    private ResultColumn traced(String name) {
        return layout.plan().columns(Relation.TRACE).stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The rows to compare. Those in a segment that both runs share are equal, and are not read. */
    private String results() {
        Relation relation = compared.relation();
        String select = "select " + kind() + " as kind";
        if (relation == Relation.ENRICHED) {
            return select + DiffColumns.each(columns.keys, ", #") + DiffColumns.each(columns.values, ", #")
                    + " from <side>_events where counted";
        }
        Function<ResultColumn, String> value = column -> switch (column.name()) {
            case "_left_seq" -> "r._seq";
            case "_right_seq" -> "e._seq";
            default -> layout.value(relation, column);
        };
        String joins = relation != Relation.MATCHES
                ? ""
                : " left join " + Sql.table(pipeline.from()) + " as i on i._seq = r._seq left join " + eventsTable()
                        + " as e on e._arrival_index = r._right_index and e._segment = any ('<segments>')";
        return select + DiffColumns.fill(columns.keys, compared.keys(), value)
                + DiffColumns.fill(columns.values, compared.values(), value) + " from "
                + layout.table(relation) + " as r" + joins
                + " where r._segment = any ('<unshared>')";
    }

    /** Each event once for each row of the result that it has a part in. */
    private String shares() {
        String select = "select _seq, " + kind() + " as kind";
        String values = DiffColumns.each(columns.values, ", #");
        if (windowing != null) {
            String keys = DiffColumns.fill(
                    columns.keys,
                    compared.keys(),
                    column -> groups().contains(column) ? alias(column) : Sql.name(column.name()));
            List<String> groups = groups().stream().map(this::alias).toList();
            return select + keys + values + ", unshown from (" + new WindowSql(windowing, layout).assign(groups)
                    + ") as assigned";
        }
        if (compared.relation() != Relation.MATCHES) {
            return select + DiffColumns.each(columns.keys, ", #") + values
                    + ", unshown from <side>_events where counted";
        }
        // A partner also has a part in the outer row that it keeps from standing alone.
        String left = alias(compared.keys().get(0));
        String right = alias(compared.keys().get(1));
        return Stream.of(
                        pairShare(left, left, right, true),
                        pairShare(right, left, right, true),
                        pairShare(right, left, "null", false),
                        pairShare(left, "null", right, false))
                .collect(joining(" union all "));
    }

    private String pairShare(String event, String left, String right, boolean isOwnRow) {
        return "select " + event + " as _seq, kind"
                + DiffColumns.fill(
                        columns.keys, compared.keys(), column -> column.name().equals("_left_seq") ? left : right)
                + DiffColumns.fill(columns.values, isOwnRow ? compared.values() : List.of(), this::valueAlias)
                + ", null::jsonb as unshown from <side>_results where " + event + " in (select _seq from <side>_events)"
                + (isOwnRow ? "" : " and coalesce(" + left + ", " + right + ") is not null");
    }

    private String alias(ResultColumn key) {
        return alias(columns.keys, key);
    }

    private String valueAlias(ResultColumn value) {
        return alias(columns.values, value);
    }

    private static String alias(List<DiffColumns.Slot> slots, ResultColumn column) {
        return slots.stream()
                .filter(slot -> slot.holds(column))
                .findFirst()
                .orElseThrow()
                .alias();
    }

    /** The versions that are to blame. */
    private String versions() {
        StringJoiner union = new StringJoiner(" union all ")
                .add("select null::text as lookup, null::bigint as _seq, null::timestamptz as _arrived_at,"
                        + " null::jsonb as content where false");
        for (Lookup lookup : lookups()) {
            union.add("select " + Sql.literal(lookup.name()) + ", _seq, _arrived_at, to_jsonb(_version) from (select "
                    + Sql.names(shown(lookup)) + ", _arrived_at, _seq from " + Sql.table(lookup.dimension())
                    + " where _seq in (select <side>_used from blamed)) as _version");
        }
        return union.toString();
    }

    /** A version's key, its validity and what the lookup selects. Its other columns are not the pipeline's to show. */
    static List<Column> shown(Lookup lookup) {
        Dimension dimension = lookup.dimension();
        return Stream.of(
                        dimension.key().stream(),
                        Stream.ofNullable(dimension.validFrom()),
                        Stream.ofNullable(dimension.validTo()),
                        lookup.select().stream().map(Selected::theirs))
                .flatMap(Function.identity())
                .filter(column -> !column.name().equals(Column.ARRIVED_AT))
                .distinct()
                .toList();
    }

    /** Equal for definitions whose rows can be paired. It keeps a NULL group apart from a group that is not there. */
    private String kind() {
        return Sql.literal(compared.keys().stream()
                        .map(ResultColumn::name)
                        .sorted()
                        .collect(joining(","))) + "::text";
    }
}
