package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Type;
import dev.tidemark.store.Sql;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/**
 * The SQL that evaluates a pipeline's rules. COPY takes no parameters, so the rows are passed as transaction-local
 * settings: their number in {@code tidemark.rows}, and each of the {@link #inputs} as an array in
 * {@code tidemark.column_<n>}. The rows are numbered from 1.
 */
final class RuleQueries {
    /** The SQLSTATEs that a row can cause: bad data, an error in a user's function, or a limit. Others fail the run. */
    static final String ROW_ERRORS = "^((22|23|2F|38|39|54|P0).*|0A000)$";

    /** Gives the row number, SQLSTATE and message of each failure that {@link #probe} found. */
    static final String FAILURES = """
            select * from unnest(current_setting('tidemark.failed')::bigint[], current_setting('tidemark.states')::text[],
                                 current_setting('tidemark.messages')::text[])""";

    private static final String PROBE = """
            #variable_conflict use_column
            declare
                _given    record;
                _hint     text;
                _failed   bigint[] := '{}';
                _states   text[] := '{}';
                _messages text[] := '{}';
            begin
                for _given in %s loop
                    begin
                        perform %s;
                    exception when others or assert_failure then
                        if sqlstate !~ '%s' then
                            raise;
                        end if;
                        get stacked diagnostics _hint = pg_exception_hint;
                        _failed := array_append(_failed, _given._row::bigint);
                        _states := array_append(_states, sqlstate);
                        _messages := array_append(_messages, sqlerrm || '.' || coalesce(' ' || nullif(_hint, ''), ''));
                    end;
                end loop;
                perform set_config('tidemark.failed', _failed::text, true), set_config('tidemark.states', _states::text, true),
                        set_config('tidemark.messages', _messages::text, true);
            end""";

    /** The columns that the rules read, apart from those that they derive. */
    final List<Column> inputs;

    /**
     * For each row that is not listed in {@code tidemark.failed}, gives the derived values and then a verdict: 0 if the
     * row passes, -1 if it is filtered out, or the number, from 1, of the first requirement that it fails. The values
     * of the expressions in aggregates follow.
     */
    final String answers;

    /**
     * Tries each row alone, and lists those that fail in {@code tidemark.failed}. It catches their errors, so they reach
     * neither the client nor the server's log.
     */
    final String probe;

    private final Rules rules;
    private final ClockGuard clock;

    RuleQueries(Rules rules, List<Column> scope, ClockGuard clock) {
        this.clock = clock;
        this.rules = rules;
        Set<String> read =
                rules.all().stream().flatMap(rule -> rule.columns().stream()).collect(Collectors.toSet());
        rules.derive().forEach(derived -> read.remove(derived.column().name()));
        inputs = scope.stream().filter(column -> read.contains(column.name())).toList();
        StringBuilder all =
                new StringBuilder("select generate_series(1, current_setting('tidemark.rows')::int) as _row");
        StringBuilder one = new StringBuilder("select 1 as _row");
        for (int i = 0; i < inputs.size(); i++) {
            Column column = inputs.get(i);
            String array = "current_setting('tidemark.column_" + i + "')::"
                    + column.type().sql() + "[]";
            all.append(", ").append(named("unnest(" + array + ")", column));
            one.append(", ").append(named("_given." + Sql.name(column.name()), column));
        }
        String passing = "select * from (" + all + " offset 0) as _all"
                + " where _row not in (select unnest(current_setting('tidemark.failed')::integer[]))";
        answers = "select " + evaluation(passing) + " order by _row";
        probe = "set local plan_cache_mode = force_generic_plan; do "
                + Sql.literal(PROBE.formatted(all, evaluation(one.toString()), ROW_ERRORS));
    }

    /** The select list and FROM that evaluate the rules over the rows of a query. */
    private String evaluation(String rows) {
        StringBuilder from = new StringBuilder("select * from (" + rows + " offset 0) as _input");
        List<List<Rules.Derived>> stages = stages();
        for (int i = 0; i < stages.size(); i++) {
            from.append(" cross join lateral (")
                    .append(stage(stages.get(i), clock))
                    .append(") as _stage")
                    .append(i);
        }
        Expression where = rules.where();
        StringBuilder verdict = new StringBuilder(
                "case when (" + (where == null ? "true" : clock.guarded(where)) + ") is not true then -1");
        for (int i = 0; i < rules.require().size(); i++) {
            verdict.append(
                    " when (" + clock.guarded(rules.require().get(i).expression()) + ") is not true then " + (i + 1));
        }
        verdict.append(" else 0 end::bigint");
        StringJoiner results = new StringJoiner(", ");
        rules.derive().forEach(derived -> results.add(Sql.name(derived.column().name())));
        String derivedRows = " from (" + from + " offset 0) as r";
        if (rules.aggregated().isEmpty()) {
            return results.add(verdict) + derivedRows;
        }
        results.add("_verdict");
        rules.aggregated()
                .forEach(input -> results.add(named(
                        "case when _verdict = 0 then (" + clock.guarded(input.expression()) + ") end",
                        input.column())));
        return results + " from (select *, " + verdict + " as _verdict" + derivedRows + " offset 0) as r";
    }

    /**
     * Splits the derived columns, in order, into stages within which no column reads another. For example,
     * {@code a = x + 1, b = x * 2, c = a + b} gives the stages [a, b] and [c].
     */
    private List<List<Rules.Derived>> stages() {
        List<List<Rules.Derived>> stages = new ArrayList<>();
        Set<String> inStage = new HashSet<>();
        for (Rules.Derived derived : rules.derive()) {
            if (stages.isEmpty()
                    || !Collections.disjoint(inStage, derived.expression().columns())) {
                stages.add(new ArrayList<>());
                inStage.clear();
            }
            stages.get(stages.size() - 1).add(derived);
            inStage.add(derived.column().name());
        }
        return stages;
    }

    /**
     * The subquery for one stage. Stages are joined laterally rather than nested, because PostgreSQL would need
     * gigabytes to plan a few hundred nested subqueries.
     */
    private static String stage(List<Rules.Derived> stage, ClockGuard clock) {
        String read = stage.stream()
                .flatMap(derived -> derived.expression().columns().stream())
                .distinct()
                .map(Sql::name)
                .collect(joining(", "));
        return stage.stream()
                .map(derived -> named(clock.guarded(derived.expression()), derived.column()))
                .collect(joining(", ", "select ", " from (select " + read + ") as r offset 0"));
    }

    static String named(String value, Column column) {
        String collation = column.type() == Type.TEXT ? " collate \"C\"" : "";
        return "(" + value + ")::" + column.type().sql() + collation + " as " + Sql.name(column.name());
    }
}
