package dev.tidemark.store.evidence;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.audit.RunView;
import dev.tidemark.store.expression.UserFunctionReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.regex.Pattern;

/** The user's own functions, as statements that create them in another database. */
public final class PackedFunctions {
    private static final String PORTABLE = """
            select pronamespace::regnamespace::text from pg_proc join pg_language on pg_language.oid = prolang
            where pg_proc.oid::regprocedure::text = ? and prokind = 'f' and lanname in ('sql', 'plpgsql')""";

    private static final Pattern READ =
            Pattern.compile("(?i)\\b(?:from|join)\\s+((?:(?:\\w+|\"[^\"]+\")\\.)?(?:\\w+|\"[^\"]+\"))");

    private static final String USERS_TABLE =
            "select oid::regclass::text from pg_class where oid = to_regclass(?) and oid >= 16384 and relkind <> 'c'";

    private PackedFunctions() {}

    /** The statements for what a run called, by signature. Refuses anything that a pack cannot carry. */
    public static SortedMap<String, String> of(Transaction transaction, RunView view) {
        Run run = view.run();
        UserFunctions then = run.functions();
        List<String> changed =
                then == null ? List.of() : then.differingFrom(UserFunctionReader.find(transaction, view.pipeline()));
        if (!changed.isEmpty()) {
            throw TidemarkException.input("Since run " + run.id() + ", " + UserFunctions.describe(changed)
                    + ", so a pack could not reproduce it. Restore what the run called, and try again.");
        }
        SortedMap<String, String> statements = UserFunctionReader.definitions(transaction, view.pipeline());
        statements.replaceAll((signature, definition) -> {
            Optional<String> table = READ.matcher(definition)
                    .results()
                    .flatMap(read -> table(transaction, read.group(1)).stream())
                    .findFirst();
            String schema = transaction
                    .sql()
                    .fetchOptional(PORTABLE, signature)
                    .map(row -> row.get(0, String.class))
                    .orElseThrow(() -> refused(run, signature + ", which is not a function in SQL or PL/pgSQL"));
            if (table.isPresent()) {
                throw refused(run, "the table " + table.get() + ", which " + signature + " reads");
            }
            return "CREATE SCHEMA IF NOT EXISTS " + schema + ";\n" + definition;
        });
        return statements;
    }

    /**
     * Finds a table by a name that follows FROM or JOIN. PostgreSQL does not track what the body of a function reads.
     */
    private static Optional<String> table(Transaction transaction, String name) {
        return transaction.sql().fetchOptional(USERS_TABLE, name).map(row -> row.get(0, String.class));
    }

    private static TidemarkException refused(Run run, String what) {
        return TidemarkException.input(
                "Run " + run.id() + " of " + run.pipeline() + " depends on " + Words.printable(what)
                        + ". A pack cannot carry that. Pack other pipelines with --pipeline, or use only plain functions and lookups in this one.");
    }

    /** Creates them, each after those that it needs. That order is found by trying. */
    public static void create(Database database, List<String> statements) {
        List<String> left = statements;
        while (!left.isEmpty()) {
            Map<String, TidemarkException> failed = new LinkedHashMap<>();
            for (String statement : left) {
                try {
                    database.run(
                            transaction -> transaction.execute("set local check_function_bodies = off; " + statement));
                } catch (TidemarkException failure) {
                    failed.put(statement, failure);
                }
            }
            if (failed.size() == left.size()) {
                throw failed.values().iterator().next();
            }
            left = List.copyOf(failed.keySet());
        }
    }
}
