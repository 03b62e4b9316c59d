package dev.tidemark.definition;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;

/**
 * A checked PostgreSQL expression.
 *
 * @param sql its text over the table alias {@code r}, safe to put between parentheses in a statement
 * @param columns the names of the columns that it reads
 */
public record Expression(String sql, Type type, List<String> columns) implements Serializable {
    /** Its SQL for people to read, without the collations that were added to it. */
    public String readable() {
        return sql.replace(" COLLATE \"C\"", "");
    }

    /** Turns what a user wrote into an expression. */
    public interface Compiler {
        /**
         * Compiles one of a pipeline's expressions. For each pipeline, the calls come in the order of
         * {@code Pipeline.expressions()}.
         *
         * @throws TidemarkException of kind {@code INPUT} if the text is no acceptable expression
         */
        Expression compile(String pipeline, String text, List<Column> scope);

        /**
         * Compiles the expression of an input's column, whose constants are in the input's zone. The calls come in the
         * order of the columns.
         */
        default Expression compileColumn(String input, String text, List<Column> scope, ZoneId zone) {
            return compile(input, text, scope);
        }
    }
}
