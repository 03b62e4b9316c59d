package dev.tidemark.ingest.draft;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The names that exporting programs give to columns of each role. Where a role has several patterns, the surest is
 * first.
 */
enum Vocabulary {
    TIME(
            "(.*_)?(time|timestamp|tstamp|ts|date|datetime|dt|day|at|on|epoch|created|updated|since|until|(valid|effective)_(from|to))(_unix|_epoch)?(_(s|ms|us|ns|millis|micros|nanos?|utc))?"),
    TIME_OF_DAY("(.*_)?(time|clock|uhrzeit|zeit|heure|hora|time_of_day)(_(utc|local))?"),
    ZONE("(.*_)?(time_?zone|tz)|zone"),
    UNIT("(.*_)?(units?|uom)"),
    DURATION(".*(duration|elapsed|length|wait).*"),
    ID("(.*_)?(id|uuid|guid|key|sk|code|no|number|sku|eid)"),
    MEASURE(".*(amount|total|revenue|fee|cost|sales|quantity|qty|count|bytes).*"),
    /** Numbers that describe a thing, and so do not identify it. */
    VALUE(
            "(.*_)?(amount|total|revenue|fee|cost|quantity|qty|count|price|rate|value|salary|stock|limit|discount|score)s?(_.*)?"),

    EVENT_TIME(
            "(derived|true)_tstamp", "(event|occurred)_?(at|on|time|timestamp|ts|datetime)(_.*)?", "timestamp|time|ts"),
    /** Times of another step than the event, and those of a device whose clock may be wrong. */
    NOT_THE_EVENT(
            "(.*_)?(receiv|arriv|ingest|load|upload|updat|modif|birth|expir|due|end|sent|original|client|device|dvce|collector|etl|process|sync|publish|delet).*"),
    ARRIVAL("(.*_)?(received|ingested|ingest|ingestion|collector)(_.*)?", "arrived_at"),
    /** Names that may be of a row's arrival, or of a traveller's. */
    MAYBE_ARRIVAL(".*(receiv|arriv|ingest).*"),
    /** Ids that a sender sets so that a message which is sent again can be told. */
    MESSAGE_ID("message_?id|insert_id|eid|idempotency_key"),
    EVENT_ID("(.*_)?event_?(id|uuid)", "uuid|guid|id"),
    UPDATED("(last_?|date_)?(updated?|modified|changed|edited)(_?(at|on|date|time|ts))?"),
    CREATED("(created|inserted|received)(_at|_on)?"),

    START(
            "(.*_)?(valid|effective|eff|active)_?(from|since|start|begin)(_?(date|dt|at|ts|time|timestamp))?",
            "(valid|effective|eff|row_effective)_?(date|dt|at|on|ts)|since|begda|datab",
            "(fivetran|row|record|scd|sys|dw)_?start(_?(date|dt|at|ts|time))?"),
    END(
            "(.*_)?(valid|effective|eff|active)_?(to|until|till|thru|through|end)(_?(date|dt|at|ts|time|timestamp))?",
            "(fivetran|row|record|scd|sys|dw)_?end(_?(date|dt|at|ts|time))?|endda|datbi",
            "(row_)?(expiry|expiration|exp|expired?)_?(date|dt|at|on|ts)|until"),
    /** These bound a version in some tables, but a trip or a call in others. */
    MAYBE_START("(start|begin|from)(_?(date|dt|at|ts|time|timestamp))?|date_from|starts_at"),
    MAYBE_END("(end|to|thru)(_?(date|dt|at|ts|time|timestamp))?|date_to|ends_at"),
    CURRENT("(.*_)?(is_current|current_(flag|ind|indicator|row))|current|fivetran_active"),
    DELETED("(dbt_|fivetran_|dw_|cdc_)?(is_?)?(deleted|removed)(_flag)?|del(ete)?_flag"),
    DELETED_AT("(.*_)?deleted_(at|on)"),
    /** Ids that a warehouse gives to each version. */
    SURROGATE("(.*_)?(key|sk|scd_id|row_id|version_id|history_id|hash)|id"),
    SNAPSHOT("(.*_)?(snapshot|snap|as_?of|extract|extracted|export|exported)(_?(date|dt|day|at|ts|time|timestamp))?"),

    /** These date a snapshot of things, but only file events. */
    PARTITION("ds|dt|(partition|load|business|report)_(date|dt|day)"),

    OPERATION("(cdc_|dml_|change_)?(op|operation)(_type|_code)?|(change|dml)_type"),
    COMMITTED("source_ts_ms", "(.*_)?(commit|cdc_updated|cdc|transact|op)_?(at|ts|time|timestamp)", "ts_ms"),
    VERSION(
            "(.*_)?(lsn|scn|cursor|commit_version|change_seq|log_position)",
            "(row_|change_|cdc_)?(seq|sequence|version|revision|offset)(_(no|num|number))?"),

    /** Names of tables. */
    EVENTS(
            "(.*_)?(order|payment|transaction|event|sale|invoice|click|trip|ride|booking|purchase|shipment|refund|transfer)s?(_.*)?"),
    THINGS(
            "dim_.*|(customer|client|user|account|product|item|shop|store|employee|supplier|vendor|device|location|merchant)s"),
    HISTORY("(.*_)?(history|hist|changes|changelog|versions|scd2?|cdc)(_.*)?"),
    REFERENCE_SERIES("(.*_)?(rate|fx|forex|exchange|price|tariff|index|cpi|vat|tax)s?(_.*)?");

    @SuppressWarnings("ImmutableEnumChecker") // the list is unmodifiable
    private final List<Pattern> patterns;

    Vocabulary(String... patterns) {
        this.patterns = Stream.of(patterns).map(Pattern::compile).toList();
    }

    boolean has(String name) {
        return rank(name) < patterns.size();
    }

    /** The position of the first pattern that a name fits, or else the number of patterns. */
    int rank(String name) {
        return (int) patterns.stream()
                .takeWhile(pattern -> !pattern.matcher(name).matches())
                .count();
    }

    /** The column whose name fits best, and the first among equals. */
    Optional<Profile> find(Stream<Profile> columns) {
        return columns.filter(column -> has(column.name())).min(Comparator.comparingInt(column -> rank(column.name())));
    }
}
