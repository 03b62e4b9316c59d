package dev.tidemark.store.erasure;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Personal;
import dev.tidemark.definition.Type;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.capture.Staging;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The subjects that are being erased, each with a new random pseudonym. They are in a temporary table, which ends with
 * the transaction, and they get there by COPY, so that no log of statements has them.
 */
public final class Subjects {
    /** An integer's pseudonym is negative, and has 53 bits, so that it survives JSON and spreadsheets. */
    private static final String CREATE = """
            create temporary table _subjects (
                name text, value text, number bigint,
                as_text text default 'erased-' || replace(gen_random_uuid()::text, '-', ''),
                as_integer bigint default -(1::bigint << 52) - ('x' || left(md5(gen_random_uuid()::text), 13))::bit(52)::bigint)
            on commit drop""";

    private static final String EXCLUSIVE = """
            select distinct ${column} as value from ${rows} where length(${column}) >= ${shortest}
            except
            select ${column} from ${table} as i
            where ${column} in (select ${column} from ${rows}) and not exists (select from ${rows} where _subject_rows._seq = i._seq)""";

    private final Transaction transaction;
    private final Map<String, String> rowTables = new HashMap<>();

    /** Takes the values by subject column. Those of an integer column must be in their shortest form. */
    public Subjects(Transaction transaction, Map<String, Set<String>> values) {
        this.transaction = transaction;
        transaction.execute(CREATE + "; set local jit = off");
        transaction.copyIn(
                "pg_temp._subjects (name, value, number)",
                rows -> values.forEach((name, ofColumn) -> ofColumn.forEach(value -> {
                    RowWriter row = RowWriter.exact(64);
                    row.putShort(3);
                    row.writeText(name);
                    row.writeText(value);
                    row.write(Type.INTEGER, asInteger(value).orElse(null));
                    rows.accept(row);
                })));
        transaction.execute("analyze pg_temp._subjects");
    }

    public static Optional<Long> asInteger(String value) {
        try {
            return Optional.of(Long.parseLong(value));
        } catch (NumberFormatException other) {
            return Optional.empty();
        }
    }

    /**
     * What follows FROM to give the subjects' rows of an input, each with its {@code _pseudonym} unless its subject is
     * NULL.
     */
    String rowsOf(PersonalInput stored) {
        String table = rowTables.get(stored.name());
        if (table == null) {
            table = "_subject_rows_" + rowTables.size();
            rowTables.put(stored.name(), table);
            Column subject = stored.subject().orElseThrow();
            transaction.execute("create temporary table " + table + " on commit drop as select i.*, s."
                    + (subject.type() == Type.INTEGER ? "as_integer" : "as_text") + " as _pseudonym from "
                    + join(Sql.table(stored.input()), subject)
                    + "; set local default_statistics_target = 10; analyze pg_temp." + table);
            addUnowned(stored, table);
        }
        return "pg_temp." + table + " as _subject_rows";
    }

    /**
     * A version of one of their orders may have no subject, as before a guest signs up, and still have their values.
     */
    private void addUnowned(PersonalInput stored, String table) {
        List<Column> identity = stored.input().identity();
        Personal personal = stored.personal();
        if (!identity.isEmpty()
                && !personal.emptied().isEmpty()
                && identity.stream().map(Column::name).noneMatch(personal.replaced()::contains)) {
            transaction.execute(
                    "insert into pg_temp.%1$s select * from %2$s where %3$s is null and (%4$s) in (select %4$s from pg_temp.%1$s)"
                            .formatted(
                                    table,
                                    Sql.table(stored.input()),
                                    Sql.name(stored.subject().orElseThrow().name()),
                                    Sql.names(identity)));
        }
    }

    private static String join(String table, Column subject) {
        return table + " as i join pg_temp._subjects as s on s.name = " + Sql.literal(subject.name()) + " and "
                + valueOf(subject) + " = i." + Sql.name(subject.name());
    }

    private static String valueOf(Column subject) {
        return subject.type() == Type.INTEGER ? "s.number" : "s.value";
    }

    /** Those that have a row in an input now. Unlike {@link #storedIn}, it copies none. */
    public Set<String> foundIn(PersonalInput stored) {
        return values("select distinct s.value from "
                + join(Sql.table(stored.input()), stored.subject().orElseThrow()));
    }

    /** Those that had a row in an input when their rows were first asked for. */
    public Set<String> storedIn(PersonalInput stored) {
        return values(
                "select distinct " + Sql.name(stored.subject().orElseThrow().name()) + "::text as value from "
                        + rowsOf(stored) + " where _pseudonym is not null");
    }

    /** Those that have a row among the ones that a capture of an input has staged. */
    public Set<String> staged(Column subject) {
        return values("select distinct s.value from " + join(Staging.TABLE, subject));
    }

    /**
     * The texts in their rows' personal columns that no other row of the input has, and that are not too short to tell.
     */
    public Set<String> exclusiveValues(PersonalInput stored, int shortest) {
        Set<String> found = new HashSet<>();
        stored.input().columns().stream()
                .filter(column -> column.type() == Type.TEXT
                        && stored.personal().emptied().contains(column.name()))
                .forEach(column -> found.addAll(values(new SqlTemplate(EXCLUSIVE)
                        .with("column", Sql.name(column.name()))
                        .with("rows", rowsOf(stored))
                        .with("table", Sql.table(stored.input()))
                        .with("shortest", String.valueOf(shortest))
                        .render())));
        return found;
    }

    private Set<String> values(String query) {
        Set<String> found = new HashSet<>();
        transaction
                .copyOut(query)
                .forEach(row -> found.add((String) RowReader.atField(row, 0).readPresent(Type.TEXT)));
        return found;
    }
}
