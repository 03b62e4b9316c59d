package dev.tidemark.store;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.InclusiveEnd;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Paging;
import dev.tidemark.row.Values;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Quoting, for the statements that jOOQ's DSL cannot build: DDL, COPY and views. */
public final class Sql {
    /**
     * PostgreSQL reads these zone names as fixed-offset abbreviations, without summer time. Each is therefore replaced
     * by the city that it is an alias of in the time zone database.
     */
    private static final Map<String, String> CITIES =
            Map.of("CET", "Europe/Brussels", "MET", "Europe/Brussels", "EET", "Europe/Athens", "WET", "Europe/Lisbon");

    private Sql() {}

    public static String name(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    /** A string constant, whatever {@code standard_conforming_strings} is. */
    public static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    /** The statement that sets the comment of an object, such as {@code view v}. An empty text removes it. */
    public static String comment(String object, String text) {
        return "comment on " + object + " is " + literal(text);
    }

    public static String textArray(Collection<String> texts) {
        return texts.stream().map(Sql::literal).collect(joining(", ", "array[", "]::text[]"));
    }

    public static String time(long micros) {
        return literal(Values.text(Type.TIMESTAMP, micros)) + "::timestamptz";
    }

    /** The table of an input. */
    public static String table(Input input) {
        return "tidemark_in." + name(input.name());
    }

    public static String names(List<Column> columns) {
        return columns.stream().map(column -> name(column.name())).collect(joining(", "));
    }

    /** A list that is equal for the rows of one key. Without a key, that is an expression which all rows share. */
    public static String key(Dimension dimension) {
        return dimension.key().isEmpty() ? "(0 + 0)" : names(dimension.key());
    }

    /** A timestamp or date column of an input, as an instant. */
    public static String instant(Input input, Column column) {
        return instant(name(column.name()), column.type(), input.zone());
    }

    /** {@link Dimension#endOf} for an instant in SQL, with infinity for NULL. */
    public static String endOf(String validTo, @Nullable InclusiveEnd step, ZoneId zone) {
        String end = validTo;
        if (step != null) {
            String where = step == InclusiveEnd.DAY ? zone(zone) : "'UTC'";
            end = "((date_trunc('%1$s', %2$s at time zone %3$s) + interval '1 %1$s') at time zone %3$s)"
                    .formatted(Words.of(step), validTo, where);
        }
        return "(case when " + validTo + " < " + time(Dimension.FAR_END) + " then " + end + " else 'infinity' end)";
    }

    /** A list for ORDER BY that gives the same order whatever the database's collation is. */
    public static String order(List<Column> columns) {
        return columns.stream()
                .map(column -> name(column.name()) + (column.type() == Type.TEXT ? " collate \"C\"" : ""))
                .collect(joining(", "));
    }

    /** A timestamp column, or a date column as its midnight in the zone. */
    public static String instant(String value, Type type, ZoneId zone) {
        if (type != Type.DATE) {
            return value;
        }
        return "(" + value + "::timestamp at time zone " + zone(zone) + ")";
    }

    /** What follows AT TIME ZONE. */
    public static String zone(ZoneId zone) {
        return zone.normalized() instanceof ZoneOffset offset
                ? "interval '" + offset.getTotalSeconds() + " seconds'"
                : literal(CITIES.getOrDefault(zone.getId(), zone.getId()));
    }

    /** The value of the setting {@code timezone}. It counts an offset as POSIX does, westwards. */
    public static String zoneSetting(ZoneId zone) {
        return zone.normalized() instanceof ZoneOffset offset && offset.getTotalSeconds() != 0
                ? literal("UTC"
                        + ZoneOffset.ofTotalSeconds(-offset.getTotalSeconds()).getId())
                : zone.normalized() instanceof ZoneOffset ? "'UTC'" : zone(zone);
    }

    /**
     * The SQL to append to a column to compare it with a value, as a replay would: {@code = '...'::type}, or {@code is
     * null}.
     */
    public static String is(Type type, @Nullable String value) {
        String asCompared = type == Type.JSON ? "::text" : "";
        return value == null ? " is null" : asCompared + " = " + literal(value) + "::" + type.sql() + asCompared;
    }

    /** The LIMIT and OFFSET of a page, with one row more to show whether the table goes on. */
    public static String limit(Paging paging) {
        return " limit " + (paging.size() + 1) + " offset " + paging.offset();
    }

    /** An expression for a time, as microseconds since the epoch. */
    public static String micros(String time) {
        return "(extract(epoch from " + time + ") * 1000000)::bigint";
    }
}
