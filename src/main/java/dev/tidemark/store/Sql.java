package dev.tidemark.store;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Type;
import dev.tidemark.row.Values;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Quoting, for the statements that jOOQ's DSL cannot build: DDL, COPY and views. */
public final class Sql {
    private Sql() {}

    public static String name(String identifier) {
        return '"' + identifier.replace("\"", "\"\"") + '"';
    }

    /** A string constant, whatever {@code standard_conforming_strings} is. */
    public static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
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

    /** A timestamp column, or a date column as its midnight in the zone. */
    public static String instant(String value, Type type, ZoneId zone) {
        if (type != Type.DATE) {
            return value;
        }
        String where = zone.normalized() instanceof ZoneOffset offset
                ? "interval '" + offset.getTotalSeconds() + " seconds'"
                : literal(zone.getId());
        return "(" + value + "::timestamp at time zone " + where + ")";
    }

    /** What follows an expression to test it for a value, given as text, or for NULL. */
    public static String is(Type type, @Nullable String value) {
        return value == null ? " is null" : " = " + literal(value) + "::" + type.sql();
    }
}
