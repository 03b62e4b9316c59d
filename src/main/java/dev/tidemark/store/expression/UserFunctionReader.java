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

/** Finds the {@link UserFunctions} of a pipeline. PostgreSQL does not track what a function's body calls, so they are found by name. */
public final class UserFunctionReader {
    private static final String NAME = "(?:\"((?:[^\"]|\"\")++)\"|([\\p{L}_][\\p{L}\\d_$]*+))";
    private static final Pattern CALL = Pattern.compile(NAME + "\\s*\\(");
    private static final Pattern CAST = Pattern.compile("(?i)(?:::|\\bas\\s)\\s*(?:[\\w\"]+\\.)?" + NAME);
    private static final Pattern OPERATOR = Pattern.compile("[-+*/<>=~!@#%^&|`?]+");

    /** What was made after the server itself has a number from 16384 up. */
    private static final String DEFINITIONS = """
            select oid::regprocedure::text, pg_get_functiondef(oid) from pg_proc
            where oid >= 16384 and prokind = 'f' and not pg_is_other_temp_schema(pronamespace)
              and (proname = any ({0}) or oid in (
                  select oprcode::oid from pg_operator
                  where oprname = any ({2}) and not exists (select from pg_depend where objid = oid and deptype = 'e')
                  union all
                  select castfunc from pg_cast join pg_type as target on target.oid = casttarget
                  where typname = any ({1}) and not exists (select from pg_depend where objid = castfunc and deptype = 'e')))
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
        SortedMap<String, String> hashes = new TreeMap<>();
        String rules = pipeline.rules().all().stream()
                .map(rule ->
                        new SqlText(rule.sql()).map(piece -> piece.kind() == SqlText.Kind.STRING ? "''" : piece.text()))
                .collect(joining("\n"));
        if (!rules.isEmpty()) {
            database.run(transaction -> {
                transaction.execute(Environment.SETTINGS);
                refuseMutable(transaction, pipeline, rules);
                follow(transaction, rules, hashes);
            });
        }
        return new UserFunctions(hashes);
    }

    private static void refuseMutable(Transaction transaction, Pipeline pipeline, String rules) {
        List<String> names =
                transaction.sql().fetch(MUTABLE, names(CALL, rules)).getValues(0, String.class);
        if (!names.isEmpty()) {
            throw TidemarkException.input("The pipeline " + pipeline.name() + " calls " + Words.printable(names.get(0))
                    + "(), which is no longer IMMUTABLE. Every rerun must give the same answer, so make it so again.");
        }
    }

    private static void follow(Transaction transaction, String code, SortedMap<String, String> hashes) {
        String[] operators = OPERATOR.matcher(code)
                .results()
                .map(MatchResult::group)
                .distinct()
                .toArray(String[]::new);
        StringBuilder further = new StringBuilder();
        for (var found :
                transaction.sql().fetch(DEFINITIONS, names(CALL, code), names(CAST, code), DSL.val(operators))) {
            String definition = found.get(1, String.class);
            if (hashes.put(found.get(0, String.class), Sha256.hex(definition)) == null) {
                further.append(definition).append('\n');
            }
        }
        if (!further.isEmpty()) {
            follow(transaction, further.toString(), hashes);
        }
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
