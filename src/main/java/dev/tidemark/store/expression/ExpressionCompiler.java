package dev.tidemark.store.expression;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.store.Database;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jooq.exception.DataAccessException;

/**
 * Compiles an expression by having PostgreSQL parse it in a temporary view, which is then rolled back. The result is
 * PostgreSQL's own rendering of the expression, with every text constant in collation C.
 */
public final class ExpressionCompiler implements Expression.Compiler {
    private static final Pattern VIEW = Pattern.compile("\\s*SELECT\\s(.*) AS _value\\s+FROM r;", Pattern.DOTALL);
    private static final Pattern UNKNOWN_COLUMN = Pattern.compile("column \"(.*?)\" does not exist.*");

    private static final Pattern CLOCK_WORD = Pattern.compile("(?i)(?<![a-z])(now|today|tomorrow|yesterday)(?![a-z])");
    private static final String COLLATE_C = " COLLATE \"C\"";

    private final Supplier<Database> database;

    /** The database is asked for only when there is an expression to compile. */
    public ExpressionCompiler(Supplier<Database> database) {
        this.database = database;
    }

    @Override
    public Expression compile(String pipeline, String text, List<Column> scope) {
        return compileColumn(pipeline, text, scope, ZoneOffset.UTC);
    }

    @Override
    public Expression compileColumn(String input, String text, List<Column> scope, ZoneId zone) {
        SqlText written = new SqlText(text);
        try (Transaction transaction = database.get().begin()) {
            transaction.execute(ExpressionSettings.SETTINGS + "; set local timezone = " + Sql.zoneSetting(zone));
            transaction.execute(scope.stream()
                    .map(column -> Sql.name(column.name()) + " " + column.type().sql())
                    .collect(joining(", ", "create temporary table r (", ")")));
            Expression expression = analyse(transaction, written, scope);
            checkConstants(transaction, written);
            return expression;
        } catch (DataAccessException failure) {
            throw Failures.of(failure);
        }
    }

    private static Expression analyse(Transaction transaction, SqlText written, List<Column> scope) {
        attempt(transaction, "create temporary view probe as select (" + written + ") as _value from r", scope);
        var view = transaction.sql().fetchSingle("""
                select ev_action::text, pg_get_viewdef(ev_class),
                       (select format_type(atttypid, null) from pg_attribute where attrelid = ev_class and attnum = 1),
                       array(select attname::text from pg_depend join pg_attribute on (attrelid, attnum) = (refobjid, refobjsubid)
                             where classid = 'pg_rewrite'::regclass and objid = pg_rewrite.oid
                               and refobjid = 'pg_temp.r'::regclass order by attnum)
                from pg_rewrite where ev_class = 'pg_temp.probe'::regclass""");
        String tree = view.get(0, String.class);
        Repeatability.check(transaction.sql(), tree);
        Matcher spelled = VIEW.matcher(view.get(1, String.class));
        if (!spelled.matches()) {
            throw TidemarkException.input("must be one expression.");
        }
        String result = view.get(2, String.class);
        Type type = Type.named(result.replaceAll("^(double precision|real)$", "decimal"))
                .orElseThrow(() -> TidemarkException.input("is " + result + ", which no column can be. Cast it, or for"
                        + " an interval use extract(epoch from ...)."));
        String sql = inCollationC(new SqlText(spelled.group(1).strip()));
        attempt(transaction, "select (" + sql + ")::" + type.sql() + " from r", scope);
        return new Expression(sql, type, List.of(view.get(3, String[].class)));
    }

    /**
     * Adds {@code COLLATE "C"} to text that comes from no column, such as a constant or a value extracted from JSON. It
     * would otherwise use the database's collation.
     */
    private static String inCollationC(SqlText spelled) {
        String collated =
                spelled.map(piece -> piece.text().matches("::text(\\[])?") ? piece.text() + COLLATE_C : piece.text());
        return new SqlText(collated)
                .mapGroups(group -> group.returned().equals("text") ? "(" + group + COLLATE_C + ")" : group.toString());
    }

    /**
     * Refuses constants such as {@code 'now'::timestamptz}. The parser folds them to a fixed time, so the parse tree
     * does not reveal them. Instead, the expression is run with such words corrupted, as in {@code 'xxnow'}. If that
     * fails as an invalid time, the word was being read as one.
     */
    private static void checkConstants(Transaction transaction, SqlText written) {
        String spoiled = written.map(piece -> piece.kind() == SqlText.Kind.STRING
                ? CLOCK_WORD.matcher(piece.text()).replaceAll("xx$1")
                : piece.text());
        try {
            transaction.execute("insert into r default values; select (" + spoiled + ") from r");
        } catch (TidemarkException failure) {
            if (Failures.state(failure).equals("22007") && !spoiled.equals(written.toString())) {
                throw Repeatability.readsClock();
            }
            if (!Failures.isStatementsFault(failure)) {
                throw failure;
            }
        }
    }

    private static void attempt(Transaction transaction, String statement, List<Column> scope) {
        try {
            transaction.execute(statement);
        } catch (TidemarkException failure) {
            if (!Failures.isStatementsFault(failure)) {
                throw failure;
            }
            Matcher unknown = UNKNOWN_COLUMN.matcher(Failures.message(failure));
            String why = unknown.matches()
                    ? "reads '" + unknown.group(1) + "', which is no column here. "
                            + Words.suggest(
                                    unknown.group(1),
                                    scope.stream().map(Column::name).toList())
                    : "is not a valid expression: " + Failures.message(failure);
            String hint = Failures.state(failure).equals("42601")
                    ? " A column named like an SQL keyword goes in double quotes."
                    : "";
            throw TidemarkException.input(why + hint, failure);
        }
    }
}
