package dev.tidemark.store.expression;

import dev.tidemark.TidemarkException;
import java.util.regex.Pattern;
import org.jooq.DSLContext;

/** Refuses an expression that could give another result in a rerun, by inspecting its {@code pg_rewrite} parse tree. */
final class Repeatability {
    private static final Pattern FUNCTION = Pattern.compile(":(?:op)?funcid (\\d+)");

    /** Built-in functions that are not immutable only because they follow settings, which {@link ExpressionSettings} fixes. */
    private static final Pattern SETTLED = Pattern.compile("(timestamp|date|interval).*|time|timezone|extract|overlaps"
            + "|make_timestamptz|to_(char|date|timestamp|number|jsonb?)|concat(_ws)?|format|textanycat|anytextcat"
            + "|array_to_(string|json)|jsonb?_build_.*|quote_(literal|nullable)|convert_(to|from)|length");

    private static final String ADVICE =
            " Every rerun must give the same answer: read such values from a column or a lookup.";

    private Repeatability() {}

    static void check(DSLContext sql, String tree) {
        refuseIf(tree.contains("{SUBLINK"), "holds a subquery." + ADVICE);
        refuseIf(
                tree.contains("{SQLVALUEFUNCTION"),
                "reads the clock or the session. If a column is meant, put its name in double quotes." + ADVICE);
        refuseIf(
                tree.contains("{WINDOWFUNC"),
                "must give one value from one row. Use window functions in a query on the results.");
        refuseIf(
                tree.contains("{AGGREF") || tree.contains(":hasTargetSRFs true"),
                "must give one value from one row. Aggregates belong under 'aggregates'.");
        refuseIf(tree.matches("(?s).*:varattno (0|-).*"), "may read columns only by their names.");
        refuseIf(
                tree.matches("(?s).*:collOid (?!950 ).*"),
                "names a collation. Text always compares by code point here, so that every server agrees.");
        Long[] functions = FUNCTION.matcher(tree)
                .results()
                .map(found -> Long.valueOf(found.group(1)))
                .toArray(Long[]::new);
        String query = """
                select proname::text,
                       provolatile = 's' and pronamespace = 'pg_catalog'::regnamespace
                           and not 'timetz'::regtype = any (proargtypes)
                from pg_proc where oid::bigint = any (?::bigint[]) and provolatile <> 'i' order by 1""";
        for (var function : sql.fetch(query, (Object) functions)) {
            String name = function.get(0, String.class);
            refuseIf(
                    !function.get(1, Boolean.class) || !SETTLED.matcher(name).matches(),
                    "calls " + name + "(), which is not immutable." + ADVICE);
        }
    }

    static TidemarkException readsClock() {
        return TidemarkException.input("reads the clock, through 'now', 'today' or the like." + ADVICE);
    }

    private static void refuseIf(boolean wrong, String why) {
        if (wrong) {
            throw TidemarkException.input(why);
        }
    }
}
