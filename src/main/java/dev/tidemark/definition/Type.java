package dev.tidemark.definition;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.JSON;

/** The type of a column. Each constant names the Java class that holds its values. */
public enum Type {
    /** {@link String}. */
    TEXT("text", "varchar", "character varying", "char", "character", "bpchar", "name", "uuid"),
    /** {@link Long}. */
    INTEGER("bigint", "int", "int2", "int4", "int8", "smallint"),
    /** {@link java.math.BigDecimal}. */
    DECIMAL("numeric"),
    /** {@link Boolean}. */
    BOOLEAN("boolean", "bool"),
    /** {@link Long}: microseconds since the epoch. */
    TIMESTAMP("timestamptz", "timestamp with time zone", "timestamp without time zone"),
    /** {@link Long}: days since the epoch. */
    DATE("date"),
    /** {@link String}, as PostgreSQL prints it. */
    JSON("jsonb");

    private final String sql;
    private final String aliases;

    Type(String sql, String... aliases) {
        this.sql = sql;
        this.aliases = String.join(",", aliases);
    }

    /** The type that has this name in a definition or in PostgreSQL. */
    public static Optional<Type> named(String name) {
        String wanted = name.toLowerCase(Locale.ROOT);
        return Stream.of(values())
                .filter(type -> Words.of(type).equals(wanted)
                        || type.sql.equals(wanted)
                        || (!wanted.isEmpty()
                                && List.of(type.aliases.split(",", -1)).contains(wanted)))
                .findFirst();
    }

    public String sql() {
        return sql;
    }

    public boolean isTime() {
        return this == TIMESTAMP || this == DATE;
    }

    public boolean holdsText() {
        return this == TEXT || this == JSON;
    }

    public boolean isNumber() {
        return this == INTEGER || this == DECIMAL;
    }

    @Override
    public String toString() {
        return Words.of(this);
    }
}
