package dev.tidemark.reference;

import dev.tidemark.reference.Scenario.Operator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes a scenario as a user would, with a pipeline named {@code p}. Its reader is {@code pp}, and so on. */
public final class ScenarioYaml {
    private ScenarioYaml() {}

    public static String of(Scenario s) {
        List<String> lines = new ArrayList<>(List.of("streams:"));
        for (String stream : s.streams()) {
            lines.add("  " + stream + ": "
                    + map(
                            "id: id, time: t, arrival: arrived",
                            s.hasSource ? "source: source" : null,
                            s.sources.isEmpty() ? null : "sources: " + s.sources,
                            s.changes
                                    ? "changes: "
                                            + map("deleted: gone", s.version == null ? null : "version: " + s.version)
                                    : null,
                            "columns: {gone: boolean, id: text, source: text, k: text, tag: text, v: integer, p: decimal,"
                                    + " t: timestamp, u: timestamp, promise: timestamp, arrived: timestamp}"));
        }
        if (!s.tables.isEmpty()) {
            lines.add("dimensions:");
            s.tables.forEach(table -> lines.add("  " + table.name() + ": " + dimension(table)));
        }
        lines.add("pipelines:\n  p:");
        List<String> settings = s.operator == Operator.TIMELINE
                ? new ArrayList<>(List.of("from: " + s.tables.get(0).name()))
                : replay(s);
        if (!s.reads.isEmpty()) {
            settings.add(
                    "lookups: " + s.reads.stream().map(ScenarioYaml::lookup).toList());
        }
        settings.stream().filter(Objects::nonNull).forEach(setting -> lines.add("    " + setting));
        String name = "p";
        for (Scenario reader = s.reader; reader != null; reader = reader.reader) {
            lines.add("  " + name + "p: "
                    + map(
                                    "from: " + name,
                                    "finish: " + reader.finish,
                                    reader.time == null ? null : "time: " + reader.time,
                                    "watermark: " + map(duration("delay", reader.delay)),
                                    operator(reader).stream()
                                            .filter(Objects::nonNull)
                                            .collect(Collectors.joining(", ")))
                            .replace(", }", "}"));
            name += "p";
        }
        return String.join("\n", lines) + "\n";
    }

    private static String dimension(Scenario.Table table) {
        return map(
                "key: [k], arrival: arrived",
                table.hasSince() ? "valid_from: since" : null,
                table.hasUntil() ? "valid_to: until" : null,
                table.hasGone() ? "deleted: gone" : null,
                "columns: "
                        + map(
                                "k: text, label: text, arrived: timestamp",
                                table.hasSince() ? "since: timestamp" : null,
                                table.hasUntil() ? "until: timestamp" : null,
                                table.hasGone() ? "gone: boolean" : null));
    }

    private static String lookup(Scenario.Read read) {
        return map(
                "name: " + read.name(),
                read.table() == null
                        ? "stream: " + Scenario.LEFT
                        : "dimension: " + read.table().name(),
                read.strict() ? "strict: true" : null,
                "match: {" + read.match() + ": k}",
                "select: {" + read.name() + (read.table() == null ? ": tag}" : ": label}"),
                read.at().equals("event") ? null : "at: " + read.at(),
                read.asKnown() ? "history: as_known" : null,
                duration("max_age", read.maxAge()),
                read.rejects() ? "missing: reject" : null);
    }

    private static List<String> replay(Scenario s) {
        List<String> settings = new ArrayList<>(List.of("from: " + Scenario.LEFT, "finish: " + s.finish));
        settings.add(s.time.equals("t") ? null : "time: " + s.time);
        if (!s.offsets.isEmpty()) {
            settings.add("clock_offsets: "
                    + map(s.offsets.entrySet().stream()
                            .map(entry -> duration(entry.getKey(), entry.getValue()))
                            .toArray(String[]::new)));
        }
        settings.add("watermark: "
                + map(
                        s.promised ? "column: promise" : duration("delay", s.delay),
                        s.batch == null ? null : "batch: " + s.batch,
                        duration("idle", s.idle),
                        duration("max_ahead", s.maxAhead)));
        if (!s.dedup && !s.changes) {
            settings.add("dedup: false");
        } else if (s.dedup && (s.dedupBy != null || s.within != null)) {
            settings.add("dedup: " + map(s.dedupBy == null ? null : "by: " + s.dedupBy, duration("within", s.within)));
        }
        settings.addAll(operator(s));
        return settings;
    }

    private static List<String> operator(Scenario s) {
        List<String> settings = new ArrayList<>();
        if (s.hasRules) {
            settings.addAll(List.of("where: tag <> 'skip'", "require: {fine: tag <> 'bad'}"));
        }
        settings.addAll(
                switch (s.operator) {
                    case NONE, TIMELINE -> List.of();
                    case SORT -> List.of("sort: true");
                    case JOIN -> List.of(join(s), late(s));
                    case TUMBLING -> window(s, "tumbling", duration("size", s.size), duration("offset", s.offset));
                    case SLIDING ->
                        window(
                                s,
                                "sliding",
                                duration("size", s.size),
                                duration("slide", s.slide),
                                duration("offset", s.offset));
                    case CALENDAR ->
                        window(
                                s,
                                "calendar",
                                "unit: " + s.unit,
                                "zone: " + (s.zonePerRow ? "{column: source}" : s.zone),
                                duration("offset", s.dayOffset));
                    case SESSION -> window(s, "session", duration("gap", s.gap));
                });
        return settings;
    }

    private static String join(Scenario s) {
        return "join: "
                + map(
                        "stream: " + (s.selfMatch == null ? Scenario.RIGHT : Scenario.LEFT),
                        "match: "
                                + (s.selfMatch == null || s.selfMatch.equals(s.match)
                                        ? s.match
                                        : map(s.match.get(0) + ": " + s.selfMatch.get(0))),
                        s.joinAsKnown ? "history: as_known" : null,
                        "between: [" + s.low + "us, " + s.high + "us]",
                        "type: " + s.joinType,
                        "select: {their_id: id}");
    }

    private static List<String> window(Scenario s, String type, String... shape) {
        List<String> aggregates = new ArrayList<>();
        for (Scenario.Measure measure : s.measures) {
            String fraction = measure.fraction() == null ? "" : ", " + measure.fraction();
            String arguments = measure.column() == null ? "" : "(" + measure.column() + fraction + ")";
            aggregates.add("a" + aggregates.size() + ": \"" + measure.function() + arguments + "\"");
        }
        return Arrays.asList(
                "window: " + map("type: " + type, String.join(", ", shape)),
                s.groupBy.isEmpty() ? null : "group_by: " + s.groupBy,
                "aggregates: " + map(String.join(", ", aggregates)),
                s.statesLate ? late(s) : null);
    }

    private static String late(Scenario s) {
        return "late: "
                + map(
                        s.allowed == null ? "allowed: forever" : duration("allowed", s.allowed),
                        s.backfill ? "after: backfill" : null);
    }

    private static String duration(String key, Long micros) {
        return micros == null ? null : key + ": " + micros + "us";
    }

    private static String map(String... entries) {
        return Stream.of(entries).filter(Objects::nonNull).collect(Collectors.joining(", ", "{", "}"));
    }
}
