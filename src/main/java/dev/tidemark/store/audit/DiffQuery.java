package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.store.Sql;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The queries of a pipeline's diff functions. The parts in angle brackets come from the two runs' {@link DiffPlan}s,
 * and {@code $1} is the tolerance.
 *
 * <p>A run gives each event a share in some rows of the result. The events behind a difference are those whose shares
 * differ, which is why they add up to it.
 */
record DiffQuery(DiffColumns columns) {
    private static final String STEPS = """
            with suspects as materialized (
                select _seq, o.place as old_place, n.place as new_place
                from (<old.marks>) as o full join (<new.marks>) as n using (_seq)
                -- Put so that the planner expects few rows, and lets workers share the join.
                where (o.mark is distinct from n.mark or o.closed is distinct from n.closed)::integer = 1),
            old_events as materialized (<old.events>),
            new_events as materialized (<new.events>),
            old_results as materialized (<old.results>),
            new_results as materialized (<new.results>),
            differences as materialized (
                select row_number() over () as id, <pair>
                from old_results as o full join new_results as n on <same row>
                where o.kind is null or n.kind is null <beyond tolerance>),
            old_shares as materialized (<old.shares>),
            new_shares as materialized (<new.shares>),
            moves as materialized (
                select coalesce(o._seq, n._seq) as _seq, <pair>
                from old_shares as o full join new_shares as n on o._seq = n._seq and <same row>
                where o.kind is null or n.kind is null or o.unshown is distinct from n.unshown <any value differs>
                   or not <same placement> or not <same values>),
            behind as materialized (select n.id, o.* from moves as o join differences as n on <same row>),
            judged as (
                select m.*, coalesce(n._event_id, o._event_id) as _event_id,
                       coalesce(n._event_time, o._event_time) as _event_time,
                       o.outcome as old_outcome, n.outcome as new_outcome <versions used>,
                       case
                           when o._seq is null and n.stream <> all ('<old.streams>')
                             or n._seq is null and o.stream <> all ('<new.streams>') then 'definition'
                           when o._seq is null and m._seq <@ '<old.voided>'::int8multirange
                             or n._seq is null and m._seq <@ '<new.voided>'::int8multirange then 'voided'
                           when o._seq is null or n._seq is null then 'new_event'
                           when (o.outcome = 'duplicate') <> (n.outcome = 'duplicate') then 'duplicate'
                           when 'late' in (o.outcome, n.outcome) and o.enriched = n.enriched
                             or <same placement> and o.enriched and n.enriched and <window end> <= case m.change
                                 when 'added' then o.closed_until when 'removed' then n.closed_until end
                               then 'lateness'
                           when 'future' in (o.outcome, n.outcome) then 'definition'
                           when <same lookups> and case
                               when o.enriched and n.enriched then <same placement> and suspect is not null
                               when 'missing' in (o.outcome, n.outcome) then true
                               else <same rules> and o.enriched <> n.enriched and (suspect is not null or unrecorded)
                               end then 'dimension'
                           when <old.sessions> and <same placement> and o.counted and n.counted
                            and m.change <> 'changed' <same group> then 'merged'
                           when not <same meaning> then 'definition'
                       end as cause,
                       suspect, <new.feeders> as feeders
                from behind as m
                left join old_events as o on o._seq = m._seq
                left join new_events as n on n._seq = m._seq,
                lateral (select not (o.enriched or <old.keeps_stopped_lookups>)
                             or not (n.enriched or <new.keeps_stopped_lookups>) as unrecorded) as stopped,
                lateral (select case
                    when o.enriched and n.enriched then <new.suspect_of_share>
                    when unrecorded then <new.only_suspect>
                    when 'missing' in (o.outcome, n.outcome) then <new.suspect_of_miss>
                    when 'filtered' in (o.outcome, n.outcome) then <new.suspect_of_filter>
                    else <new.suspect_of_fault> end as suspect) as suspected),
            """;

    /** Rows that no event accounts for have no cause, unless the definitions or a timeline's dimensions are one. */
    private static final String DIFF = """
            listed as (
                select d.*, coalesce(c.causes, case
                    when not <same meaning> then '{definition}'::text[]
                    when <old.timeline> then '{dimension}' else '{}' end) as causes
                from differences as d
                left join (select id, array_agg(distinct cause order by cause) as causes
                           from judged where cause is not null group by id) as c using (id))
            """;

    private static final String EVENTS = """
            blamed as materialized (
                select *, (<lookup names>)[culprit] as lookup,
                       old_versions[culprit] as old_used, new_versions[culprit] as new_used
                from (select *, case when cause = 'dimension' then <first feeder> end as culprit
                      from judged where cause is not null) as traced),
            listed as (
                select b.*, o.content as old_version, n.content as new_version, n._arrived_at as recorded_at
                from blamed as b
                left join (<old.versions>) as o on o.lookup = b.lookup and o._seq = b.old_used
                left join (<new.versions>) as n on n.lookup = b.lookup and n._seq = b.new_used)
            """;

    String diff() {
        return fill(STEPS + DIFF) + select(columns.ofDiff, "change");
    }

    String events() {
        return fill(STEPS + EVENTS) + select(columns.ofEvents, "_seq");
    }

    private String select(List<DiffColumns.Output> outputs, String lastKey) {
        return outputs.stream().map(DiffColumns.Output::value).collect(joining(", ", "select ", " from listed"))
                + " order by " + DiffColumns.each(columns.keys, "#, ") + lastKey;
    }

    private String fill(String query) {
        List<DiffColumns.Slot> keys = columns.keys;
        List<DiffColumns.Slot> values = columns.values;
        return query.replace(
                        "<pair>",
                        "coalesce(o.kind, n.kind) as kind, case when o.kind is null then 'added'"
                                + " when n.kind is null then 'removed' else 'changed' end as change"
                                + DiffColumns.each(keys, ", coalesce(o.#, n.#) as #")
                                + DiffColumns.each(values, ", o.# as old_#, n.# as new_#"))
                .replace("<same row>", "o.kind = n.kind" + sameKeys())
                .replace("<beyond tolerance>", beyondTolerance())
                .replace("<any value differs>", DiffColumns.each(values, " or o.# is distinct from n.#"))
                .replace("<same group>", DiffColumns.each(keys, " and o.# is not distinct from n.#"))
                .replace("<window end>", windowEnd())
                .replace("<versions used>", ", " + used("o") + " as old_versions, " + used("n") + " as new_versions")
                .replace("<first feeder>", firstFeeder())
                .replace(
                        "<lookup names>", "array[" + eachLookup(i -> Sql.literal(columns.lookups.get(i))) + "]::text[]")
                .replaceAll("<same (meaning|placement|lookups|rules|values)>", "('<old.$1>' = '<new.$1>')");
    }

    /** Equality that holds for two NULLs and that PostgreSQL can hash, which IS NOT DISTINCT FROM is not. */
    private String sameKeys() {
        return columns.keys.stream()
                .map(key -> (key.name().matches("window_(start|end)")
                                ? " and coalesce(o.#, 'infinity') = coalesce(n.#, 'infinity')"
                                : " and array[o.#] = array[n.#]")
                        .replace("#", key.alias()))
                .collect(joining());
    }

    private String beyondTolerance() {
        return columns.values.stream()
                .map(value -> (value.type().isNumber() && !value.array()
                                ? " or o.# is distinct from n.# and (abs(o.#::numeric - n.#) <= $1) is not true"
                                : " or o.# is distinct from n.#")
                        .replace("#", value.alias()))
                .collect(joining());
    }

    private String windowEnd() {
        return columns.keys.stream()
                .filter(key -> key.name().equals("window_end"))
                .map(key -> "m." + key.alias())
                .findFirst()
                .orElse("null::timestamptz");
    }

    private String used(String side) {
        return "array[" + eachLookup(i -> side + ".version" + i) + "]::bigint[]";
    }

    /** Follows the feeders back from the suspect. No chain is longer than the list of lookups. */
    private String firstFeeder() {
        int steps = Math.max(0, columns.lookups.size() - 1);
        return "feeders[".repeat(steps) + "suspect" + "]".repeat(steps);
    }

    private String eachLookup(IntFunction<String> piece) {
        return IntStream.range(0, columns.lookups.size()).mapToObj(piece).collect(joining(", "));
    }
}
