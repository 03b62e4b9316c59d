package dev.tidemark.store.rehearsal;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Check;
import dev.tidemark.definition.Expression;
import dev.tidemark.plan.Book;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.expression.UserFunctionReader;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a definition's SQL uses of the user's own making. PostgreSQL does not track what the body of a function reads, so
 * names are found in the text.
 */
final class UserObjects {
    private static final Logger LOG = LoggerFactory.getLogger(UserObjects.class);
    private static final String NAME = "(?:[\\p{L}_][\\p{L}\\d_$]*+|\"[^\"]++\")";

    private static final String QUALIFIED = "(" + NAME + "(?:\\s*\\.\\s*" + NAME + ")?)";

    /** In a query: a name that has a schema, or that stands where a table can. PostgreSQL will say if one is missed. */
    private static final Pattern IN_QUERY =
            Pattern.compile("(?i)(?:(?:\\b(?:from|join|only|table)\\b[\\s(]*|,\\s*)(?!only\\b|select\\b)|(?=" + NAME
                    + "\\s*\\.))" + QUALIFIED);

    /** In a function, which might catch the error of a missing table: any name, also between quotes. */
    private static final Pattern IN_FUNCTION = Pattern.compile("(?=" + QUALIFIED + ")(?:\"|" + NAME + ")");

    private static final String FIND = """
      select format('%s.%I', relnamespace::regnamespace, relname), relnamespace::regnamespace::text, case when relkind = 'v' then pg_get_viewdef(oid) end
      from pg_class where relkind in ('r', 'p', 'v', 'm', 'f') and oid >= 16384 and relnamespace::regnamespace::text !~ '^tidemark(_|$)'
        and relname = (parse_ident({0}))[cardinality(parse_ident({0}))]
        and (relnamespace::regnamespace::text = quote_ident((parse_ident({0}))[1]) or cardinality(parse_ident({0})) = 1 and pg_table_is_visible(oid))""";

    private static final String COLLATED = """
      select from pg_attribute, pg_database
      where attrelid = %s::regclass and attcollation = '"default"'::regcollation
        and datname = current_database() and (datlocprovider <> 'c' or datcollate !~ '^(C|POSIX)($|[.])')""";

    private static final String EXTENSIONS =
            "select format('create schema if not exists %1$s; create extension %2$I schema %1$s cascade', extnamespace::regnamespace, extname) from pg_extension where extname <> 'plpgsql'";

    private final Transaction live;
    private final StringBuilder code = new StringBuilder();
    private final Set<String> statements = new LinkedHashSet<>();
    private final Map<String, String> schemasByTable = new LinkedHashMap<>();
    private final Set<String> seen = new HashSet<>();

    private UserObjects(Transaction live) {
        this.live = live;
    }

    /** What the expressions and the checks of some pipelines use. */
    static UserObjects of(Transaction live, Collection<Pipeline> pipelines) {
        UserObjects objects = new UserObjects(live);
        for (Pipeline pipeline : pipelines) {
            objects.addFunctions(UserFunctionReader.definitions(live, pipeline));
            for (Check check : pipeline.runPolicy().checks()) {
                objects.addCode(
                        check.kind() == Check.Kind.SQL
                                ? check.subject().query()
                                : check.subject().expressions().stream()
                                        .map(Expression::sql)
                                        .collect(joining("\n")));
            }
        }
        return objects;
    }

    /** Something that a pipeline's expressions use, and that the copy lacks. They might quietly give other results without it. */
    static Optional<String> missing(Transaction live, Transaction copy, Pipeline pipeline) {
        Map<String, String> used = UserFunctionReader.definitions(live, pipeline);
        Set<String> copied = UserFunctionReader.definitions(copy, pipeline).keySet();
        UserObjects objects = new UserObjects(live);
        objects.addFunctions(used);
        return Stream.concat(
                        used.keySet().stream().filter(signature -> !copied.contains(signature)),
                        objects.schemasByTable.keySet().stream()
                                .filter(table ->
                                        copy.execute("select where to_regclass(" + Sql.literal(table) + ") is null")))
                .findFirst();
    }

    /** The tables that have text in the live database's own collation, unless that is the throwaway database's too. */
    List<String> collatedOtherwise() {
        return schemasByTable.keySet().stream()
                .filter(table -> live.execute(COLLATED.formatted(Sql.literal(table))))
                .toList();
    }

    /** Whether the checks, or the functions and views that anything uses, have a word. Case is ignored. */
    boolean mentions(String word) {
        return Pattern.compile("(?i)(?<![\\w$])" + Pattern.quote(word) + "(?![\\w$])")
                .matcher(code)
                .find();
    }

    /** Whether they read a view that shows other runs than the current ones. */
    boolean readsOldRuns() {
        return Pattern.compile("(?i)_by_run|_between|\\b(diff|diff_events|booked|adjustments)\\b")
                .matcher(code)
                .find();
    }

    private void addCode(String text) {
        addFunctions(UserFunctionReader.definitions(live, text));
        addRelations(text, IN_QUERY);
    }

    private void addFunctions(Map<String, String> definitions) {
        definitions.forEach((signature, definition) -> {
            if (definition.startsWith("CREATE OR REPLACE FUNCTION")
                    && !signature.matches("(tidemark|tidemark_\\w+|tm_\\w+)\\..*")
                    && seen.add(signature)) {
                String schema = live.sql()
                        .fetchSingle(
                                "select pronamespace::regnamespace::text from pg_proc where oid = ?::regprocedure",
                                signature)
                        .get(0, String.class);
                statements.add("create schema if not exists " + schema + "; set local check_function_bodies = off;\n"
                        + definition);
                addRelations(definition, IN_FUNCTION);
            }
        });
    }

    private void addRelations(String text, Pattern names) {
        code.append(text).append('\n');
        for (String name : names.matcher(text)
                .results()
                .map(found -> found.group(1))
                .distinct()
                .toList()) {
            for (var found : live.sql().fetch(FIND, DSL.val(name))) {
                String relation = found.get(0, String.class);
                String schema = found.get(1, String.class);
                String query = found.get(2, String.class);
                if (!seen.add(relation) || isGenerated(relation)) {
                    continue;
                }
                if (query == null) {
                    schemasByTable.put(relation, schema);
                } else {
                    statements.add(
                            "create schema if not exists " + schema + "; create view " + relation + " as " + query);
                    addCode(query);
                }
            }
        }
    }

    private static boolean isGenerated(String relation) {
        return relation.startsWith("tm_")
                && Stream.concat(Stream.of(Relation.values()), Stream.of(Book.values()))
                        .anyMatch(view -> relation.matches(".*\\." + view + "(_by_run)?"));
    }

    /**
     * Makes them in another database, each after those that it needs. That order is found by trying. One that cannot be
     * made is left out, so that whatever uses it fails.
     */
    void copyTo(Transaction copy) {
        if (statements.isEmpty() && schemasByTable.isEmpty()) {
            return;
        }
        Throwaway.texts(live, EXTENSIONS).forEach(statement -> works(copy, () -> copy.execute(statement)));
        TableCopy tables = new TableCopy(live, copy);
        schemasByTable.forEach((table, schema) -> {
            if (works(copy, () -> {
                copy.execute("create schema if not exists " + schema);
                tables.create(table);
            })) {
                tables.rows(table);
            }
        });
        createRest(copy);
    }

    /** Tries again those that could not be made, since they may read views that have been made since. */
    void createRest(Transaction copy) {
        boolean madeAny = true;
        while (madeAny) {
            madeAny = statements.removeIf(statement -> works(copy, () -> copy.execute(statement)));
        }
    }

    private static boolean works(Transaction copy, Runnable attempt) {
        copy.execute("savepoint attempt");
        try {
            attempt.run();
            return true;
        } catch (TidemarkException failure) {
            LOG.info("An object was not copied: {}", Failures.message(failure));
            copy.execute("rollback to attempt");
            return false;
        }
    }
}
