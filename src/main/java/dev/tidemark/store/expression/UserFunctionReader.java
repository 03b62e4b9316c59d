package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Sha256;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * Finds the {@link UserFunctions} of a pipeline. PostgreSQL does not track what a function's body uses, so every word
 * of a body is taken as a possible name. Finding too much can cost a needless replay, but never gives a wrong result.
 */
public final class UserFunctionReader {
    private static final String QUOTED = "\"((?:[^\"]|\"\")++)\"";
    private static final String WORD = "([\\p{L}_][\\p{L}\\d_$]*+)";
    private static final String NAME = "(?:" + QUOTED + "|" + WORD + ")";
    private static final Pattern CALL = Pattern.compile(NAME + "\\s*\\(");
    private static final Pattern CAST = Pattern.compile("(?i)(?:::|\\bas\\s)\\s*(?:[\\w\"]+\\.)?" + NAME);

    /** Matches quoted names by lookahead, so that a stray quote in a body cannot hide the names that follow it. */
    private static final Pattern ANY_NAME = Pattern.compile("(?=" + QUOTED + ")\"|" + WORD);

    private static final Pattern OPERATOR = Pattern.compile("[-+*/<>=~!@#%^&|`?]+");

    /**
     * Fetches the definitions of user objects, whose OIDs start at 16384. The parameters are the names of functions and
     * views, the names of types, and the operators.
     */
    private static final String DEFINITIONS = """
            select oid::regprocedure::text, pg_get_functiondef(oid) from pg_proc
            where oid >= 16384 and prokind in ('f', 'p') and not pg_is_other_temp_schema(pronamespace)
              and (proname = any ({0}) or oid in (
                  select oprcode::oid from pg_operator
                  where oprname = any ({2}) and not exists (select from pg_depend where objid = oid and deptype = 'e')
                  union all
                  select castfunc from pg_cast join pg_type as target on target.oid = casttarget
                  where typname = any ({1}) and not exists (select from pg_depend where objid = castfunc and deptype = 'e')))
            union all
            select oid::regprocedure::text,
                   concat_ws(' ', aggtransfn, aggfinalfn, aggcombinefn, aggmtransfn, aggminvtransfn, aggmfinalfn,
                             aggtranstype::regtype, quote_nullable(agginitval), quote_nullable(aggminitval))
            from pg_proc join pg_aggregate on aggfnoid = oid where oid >= 16384 and proname = any ({0})
            union all
            select oid::regclass::text, pg_get_viewdef(oid) from pg_class
            where relname = any ({0}) and oid >= 16384 and relkind = 'v' and relpersistence <> 't'
              and relnamespace::regnamespace::text !~ '^(tidemark$|tidemark_|tm_)'
            union all
            select oid::regtype::text,
                   concat('::', typbasetype::regtype, ' ',
                          array(select pg_get_constraintdef(oid) from pg_constraint where contypid = own.oid order by conname),
                          array(select enumlabel from pg_enum where enumtypid = own.oid order by enumsortorder))
            from pg_type as own where oid >= 16384 and typtype in ('d', 'e') and typname = any ({1})""";

    private static final String MUTABLE = """
            select proname::text from pg_proc where proname = any ({0})
            group by proname having bool_and(oid >= 16384 and provolatile <> 'i') order by 1""";

    private UserFunctionReader() {}

    /** Reads them as they are now. Refuses rules that call a function which is no longer immutable. */
    public static UserFunctions read(Database database, Pipeline pipeline) {
        if (pipeline.computations().isEmpty()) {
            return new UserFunctions(new TreeMap<>());
        }
        return database.call(transaction -> {
            refuseMutable(transaction, pipeline);
            return find(transaction, pipeline);
        });
    }

    /** Like {@link #read}, but without checking that the functions are immutable. */
    public static UserFunctions find(Transaction transaction, Pipeline pipeline) {
        SortedMap<String, String> hashes = definitions(transaction, pipeline);
        hashes.replaceAll((signature, definition) -> Sha256.hex(definition));
        return new UserFunctions(hashes);
    }

    /** The definition of each, by its signature. Only a function's is a statement that creates it. */
    public static SortedMap<String, String> definitions(Transaction transaction, Pipeline pipeline) {
        return definitions(transaction, code(pipeline));
    }

    /** The same for any SQL. */
    public static SortedMap<String, String> definitions(Transaction transaction, String rules) {
        SortedMap<String, String> known = new TreeMap<>();
        if (!rules.isEmpty()) {
            transaction.execute(ExpressionSettings.SETTINGS);
            String bodies = fetch(transaction, rules, CALL, CAST, known);
            while (!bodies.isEmpty()) {
                bodies = fetch(transaction, bodies, ANY_NAME, ANY_NAME, known);
            }
        }
        return known;
    }

    /**
     * The rules as PostgreSQL printed them, with string constants emptied. In that form, every function name is
     * followed by a parenthesis.
     */
    private static String code(Pipeline pipeline) {
        return pipeline.computations().stream()
                .map(rule ->
                        new SqlText(rule.sql()).map(piece -> piece.kind() == SqlText.Kind.STRING ? "''" : piece.text()))
                .collect(joining("\n"));
    }

    private static void refuseMutable(Transaction transaction, Pipeline pipeline) {
        List<String> names =
                transaction.sql().fetch(MUTABLE, names(CALL, code(pipeline))).getValues(0, String.class);
        if (!names.isEmpty()) {
            throw TidemarkException.input("The pipeline " + pipeline.name() + " calls " + Words.printable(names.get(0))
                    + "(), which is no longer IMMUTABLE. Every rerun must give the same answer, so make it so again.");
        }
    }

    /** Adds what some code names, and returns the definitions of those that were not known yet. */
    private static String fetch(
            Transaction transaction, String code, Pattern calls, Pattern types, SortedMap<String, String> known) {
        String[] operators = OPERATOR.matcher(code)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toArray(String[]::new);
        StringBuilder further = new StringBuilder();
        for (var found :
                transaction.sql().fetch(DEFINITIONS, names(calls, code), names(types, code), DSL.val(operators))) {
            String definition = found.get(1, String.class);
            if (known.put(found.get(0, String.class), definition) == null) {
                further.append(definition).append('\n');
            }
        }
        return further.toString();
    }

    private static Field<String[]> names(Pattern pattern, String code) {
        return DSL.val(pattern.matcher(code)
                .results()
                .map(name -> name.group(1) == null
                        ? name.group(2).toLowerCase(Locale.ROOT)
                        : name.group(1).replace("\"\"", "\""))
                .distinct()
                .toArray(String[]::new));
    }
}
