package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Rules;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.SessionSettings;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;

/**
 * Computes an input's columns for the rows that producers insert. A generated column could not: it takes only immutable
 * expressions, which rules out reading a time from text, and no other generated column, such as the arrival, may read
 * it.
 */
public final class ComputeTrigger {
    /** After this statement, the transaction's rows are stored with the values that they have. */
    public static final String BYPASS = "set local tidemark.computed = on";

    private static final String CREATE = """
            create trigger compute_columns before insert on %1$s for each row
                when (current_setting('tidemark.computed', true) is distinct from 'on'
                      and (current_query() is not null or tidemark_store.numbers_rows()))
                execute function %2$s;
            alter table %1$s enable always trigger compute_columns""";

    /** Setting the zone letters would take most of a row's time, so the function does it only where they differ. */
    private static final String BODY = """
            #variable_conflict use_column
            declare
                _letters text := nullif(current_setting('timezone_abbreviations'), %1$s);
            begin
                if _letters is not null then
                    perform set_config('timezone_abbreviations', %1$s, true);
                end if;
                %2$s
                if _letters is not null then
                    perform set_config('timezone_abbreviations', _letters, true);
                end if;
                return new;
            end""";

    private ComputeTrigger() {}

    /** Creates, replaces or drops the trigger, to match the definition. */
    public static void apply(Transaction transaction, Input input) {
        String function = "tidemark_store.compute_" + Sha256.hex(input.name()).substring(0, 16) + "()";
        if (input.computed().isEmpty()) {
            transaction.execute("drop function if exists " + function + " cascade");
            return;
        }
        String settings = SessionSettings.MEANING + ExpressionSettings.CHEAP_SETTINGS;
        transaction.execute(
                "create or replace function " + function + " returns trigger language plpgsql security definer "
                        + settings.replace("set local", "set").replace(';', ' ')
                        + " set search_path = pg_catalog, public, pg_temp set timezone = "
                        + Sql.zoneSetting(input.zone()) + " as " + Sql.literal(body(input, new ClockGuard(transaction)))
                        + "; revoke execute on function " + function + " from public");
        if (!transaction.execute("select from pg_trigger where tgname = 'compute_columns' and tgrelid = "
                + Sql.literal(Sql.table(input)) + "::regclass")) {
            transaction.execute(CREATE.formatted(Sql.table(input), function));
        }
    }

    private static String body(Input input, ClockGuard clock) {
        StringBuilder body = new StringBuilder();
        for (Rules.Derived each : input.computed()) {
            String row = input.columns().stream()
                    .filter(column -> each.expression().columns().contains(column.name()))
                    .map(column -> RuleQueries.named("new." + Sql.name(column.name()), column))
                    .collect(joining(", "));
            body.append("select %s into new.%s from (select %s offset 0) as r;\n"
                    .formatted(
                            RuleQueries.named(clock.guarded(ComputedColumn.stored(each)), each.column()),
                            Sql.name(each.column().name()),
                            row));
        }
        return BODY.formatted(ExpressionSettings.ABBREVIATIONS, body);
    }
}
