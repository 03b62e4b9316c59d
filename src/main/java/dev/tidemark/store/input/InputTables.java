package dev.tidemark.store.input;

import static dev.tidemark.store.generated.Tables.INPUTS;
import static dev.tidemark.store.generated.Tables.INPUT_COLUMNS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Unit;
import dev.tidemark.plan.DefinitionChanges;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.expression.ComputeTrigger;
import dev.tidemark.store.generated.tables.records.InputColumnsRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** Creates and extends the tables of inputs. It never drops or changes what is stored. */
public final class InputTables {
    /** The name and comment of each check on a version's end, including the unnamed one that version 0.1 made. */
    private static final String VALIDITY_CHECKS = """
            select conname::text, obj_description(pg_constraint.oid, 'pg_constraint')
            from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any (conkey)
            where conrelid = ?::regclass and contype = 'c'
              and (conname = '_validity' or attname = ? and cardinality(conkey) = 2 and pg_get_constraintdef(pg_constraint.oid) like '%isfinite%')
            group by 1, 2""";

    private InputTables() {}

    /**
     * Creates an input's table, or adds the columns that its definition has gained.
     *
     * @param changes receives a description of each change that is made
     * @param refusals receives a message for each change that is incompatible with the stored rows
     */
    public static void apply(
            Transaction transaction, Input input, Consumer<String> changes, Consumer<String> refusals) {
        DSLContext sql = transaction.sql();
        String kind = sql.fetchValue(INPUTS.KIND, INPUTS.NAME.eq(input.name()));
        if (kind == null) {
            sql.insertInto(INPUTS).values(input.name(), input.kind()).execute();
            create(transaction, input);
            input.columns().forEach(column -> register(sql, input, column));
            recordUnits(transaction, input, refusals);
            renewRules(transaction, input);
            changes.accept(DefinitionChanges.added(input));
            return;
        }
        if (!kind.equals(input.kind())) {
            refusals.accept(
                    "'" + input.name() + "' is stored as a " + kind + ". Give the " + input.kind() + " another name.");
            return;
        }
        Map<String, InputColumnsRecord> stored = sql.selectFrom(INPUT_COLUMNS)
                .where(INPUT_COLUMNS.INPUT.eq(input.name()))
                .orderBy(INPUT_COLUMNS.NAME)
                .fetchMap(INPUT_COLUMNS.NAME);
        boolean fits = true;
        for (Column column : input.columns()) {
            InputColumnsRecord was = stored.remove(column.name());
            String refusal = was == null ? refusalToAdd(input, column) : refusalToKeep(input, column, was);
            if (refusal != null) {
                refusals.accept(input.name() + "." + column.name() + " " + refusal);
                fits = false;
            } else if (was == null) {
                add(transaction, input, column);
                changes.accept(DefinitionChanges.added(input, column));
            }
        }
        if (fits) {
            recordUnits(transaction, input, refusals);
            renewRules(transaction, input);
        }
        stored.values().stream()
                .filter(retired -> retired.getRole().matches(".*\\b(time|arrival|key|valid_from)\\b.*"))
                .forEach(retired -> refusals.accept(input.name() + "." + retired.getName() + " is stored as the "
                        + retired.getRole() + ", which every row needs. Keep it, or declare a new " + kind + "."));
    }

    /** Makes the table hold a producer's INSERT or COPY to the rules that the definition has now. */
    public static void renewRules(Transaction transaction, Input input) {
        ComputeTrigger.apply(transaction, input);
        if (input instanceof Dimension dimension && dimension.validTo() != null) {
            renewValidityCheck(transaction, dimension, dimension.validTo());
        }
    }

    /** Notes each column's first unit, and refuses another, which would mix two in one column. */
    private static void recordUnits(Transaction transaction, Input input, Consumer<String> refusals) {
        for (FileColumn column : input.fileColumns()) {
            column.unit().ifPresent(unit -> {
                String name = column.column().name();
                Condition isColumn = INPUT_COLUMNS.INPUT.eq(input.name()).and(INPUT_COLUMNS.NAME.eq(name));
                String was = transaction.sql().fetchValue(INPUT_COLUMNS.UNIT, isColumn);
                if (was == null) {
                    transaction
                            .sql()
                            .update(INPUT_COLUMNS)
                            .set(INPUT_COLUMNS.UNIT, unit.symbol())
                            .where(isColumn)
                            .execute();

                } else if (Unit.parse(was).filter(unit::isSameAs).isEmpty()) {
                    refusals.accept(input.name() + "." + name + " is stored in " + was + " and cannot change to " + unit
                            + ". Add a new column.");
                }
            });
        }
    }

    private static @Nullable String refusalToAdd(Input input, Column column) {
        return input.required().contains(column)
                ? "cannot be added as the " + role(input, column) + ": stored rows would have none. Declare a new "
                        + input.kind() + "."
                : null;
    }

    private static @Nullable String refusalToKeep(Input input, Column column, InputColumnsRecord was) {
        if (!was.getType().equals(column.type().toString())) {
            return "is stored as " + was.getType() + " and cannot become " + column.type() + ". Add a new column.";
        }
        if (!was.getRole().equals(role(input, column))) {
            return "is stored with the role '" + was.getRole() + "' and cannot take the role '" + role(input, column)
                    + "'. Declare a new " + input.kind() + ", or use a pipeline's 'time' or 'dedup: {by: ...}'.";
        }
        return null;
    }

    /**
     * Describes a column's roles as they are stored. For a date that is an arrival or a validity bound, this includes
     * the time zone, because changing the zone would change the instants that stored rows stand for.
     */
    private static String role(Input input, Column column) {
        List<String> roles = input.roles().entrySet().stream()
                .filter(role -> role.getValue().contains(column))
                .map(Map.Entry::getKey)
                .toList();
        boolean zoned = column.type() == Type.DATE && (input.isBound(column) || column.equals(input.arrival()));
        return roles.isEmpty()
                ? "none"
                : String.join(" and ", roles) + (zoned ? " in " + input.zone().normalized() : "");
    }

    private static void register(DSLContext sql, Input input, Column column) {
        sql.insertInto(INPUT_COLUMNS, INPUT_COLUMNS.INPUT, INPUT_COLUMNS.NAME, INPUT_COLUMNS.TYPE, INPUT_COLUMNS.ROLE)
                .values(input.name(), column.name(), column.type().toString(), role(input, column))
                .execute();
    }

    private static void create(Transaction transaction, Input input) {
        Column arrival = input.arrival();
        transaction.execute(String.format(
                """
                create table %1$s (%2$s, _seq bigint not null default nextval('tidemark_in._seq'),
                                   _arrived_at timestamptz not null %3$s);
                create index %4$s on %1$s using brin (_seq) with (pages_per_range = 32, autosummarize = on);
                create trigger record_statement after insert on %1$s referencing new table as added
                    for each statement execute function tidemark_store.record_statement();
                create trigger append_only before update or delete or truncate on %1$s
                    for each statement execute function tidemark_store.refuse_change();
                comment on table %1$s is %5$s;
                comment on column %1$s._seq is 'The order in which rows were stored, across all inputs';
                comment on column %1$s._arrived_at is 'When the row arrived. Arrival order is (_arrived_at, _seq).'""",
                Sql.table(input),
                input.columns().stream()
                        .map(column -> declaration(input, column))
                        .collect(joining(", ")),
                arrival == null
                        ? "default statement_timestamp()"
                        : "generated always as (" + Sql.instant(input, arrival) + ") stored",
                Sql.name("_seq_" + Sha256.hex(input.name()).substring(0, 16)),
                Sql.literal(InputComments.ofTable(input))));
        if (input instanceof Dimension) {
            // The views join a dimension by _seq. This lets PostgreSQL skip the join if no column of it is read.
            transaction.execute("create unique index on " + Sql.table(input) + " (_seq)");
        }
        transaction.execute("select tidemark_store.guard_input(" + Sql.literal(input.name()) + ")");
    }

    /**
     * Guards again each input whose ledger trigger is no longer in ENABLE ALWAYS mode. Disabling a trigger loses that
     * mode, and a plain ENABLE does not bring it back. The mode therefore reveals the tables in which rows may have
     * been stored without a ledger entry.
     */
    public static void restoreGuards(Transaction transaction) {
        transaction.execute("""
                select tidemark_store.guard_input(relname) from pg_trigger join pg_class on pg_class.oid = tgrelid
                where tgfoid = 'tidemark_store.record_statement'::regproc and tgenabled <> 'A'""");
    }

    private static void add(Transaction transaction, Input input, Column column) {
        transaction.execute("alter table " + Sql.table(input) + " add " + declaration(input, column));
        register(transaction.sql(), input, column);
    }

    /** A column's DDL, with constraints that hold a producer's INSERT or COPY to the same rules as a load. */
    private static String declaration(Input input, Column column) {
        boolean isEnd = input instanceof Dimension dimension && column.equals(dimension.validTo());
        List<String> checks = isEnd ? List.of() : checks(input, column);
        return Sql.name(column.name()) + " " + column.type().sql()
                + (input.required().contains(column) ? " not null" : "")
                + (checks.isEmpty() ? "" : " check (" + String.join(" and ", checks) + ")");
    }

    /**
     * Checks that no version ends before it starts. The exception is a mirrored dimension's withdrawal, which ends at
     * {@code -infinity}. The check has its own text as its comment, so that one which is up to date is left alone.
     */
    private static void renewValidityCheck(Transaction transaction, Dimension dimension, Column to) {
        String table = Sql.table(dimension);
        Capture capture = dimension.capture();
        String wanted = (capture != null && capture.mirror() ? Sql.name(to.name()) + " = '-infinity' or " : "")
                + checks(dimension, to).get(0) + " and "
                + Sql.endOf(Sql.instant(dimension, to), dimension.inclusiveEnd(), dimension.zone()) + " >= "
                + Sql.instant(dimension, requireNonNull(dimension.validFrom()));
        var found = transaction.sql().fetch(VALIDITY_CHECKS, table, to.name());
        if (found.getValues(1, String.class).contains(wanted)) {
            return;
        }
        found.getValues(0, String.class)
                .forEach(old -> transaction.execute("alter table " + table + " drop constraint " + Sql.name(old)));
        addValidityCheck(transaction, table, wanted);
    }

    /** Holds new rows to a condition, without testing the stored ones. */
    public static void addValidityCheck(Transaction transaction, String table, String wanted) {
        transaction.execute("alter table " + table + " add constraint _validity check (" + wanted + ") not valid;"
                + " comment on constraint _validity on " + table + " is " + Sql.literal(wanted));
    }

    private static List<String> checks(Input input, Column column) {
        String name = Sql.name(column.name());
        List<String> checks = new ArrayList<>();
        if (column.type().isTime()) {
            String bounds = column.type() == Type.DATE
                    ? "date '0001-01-01' and date '9999-12-31'"
                    : Sql.time(Micros.EARLIEST) + " and " + Sql.time(Micros.LATEST);
            checks.add("(" + name + " between " + bounds
                    + (input.isBound(column) ? " or not isfinite(" + name + "))" : ")"));
        } else if (column.type() == Type.DECIMAL) {
            checks.add(name + " > '-Infinity' and " + name + " < 'Infinity'");
        }
        return checks;
    }
}
