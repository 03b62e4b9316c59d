package dev.tidemark.yaml;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Compiles the expressions of one pipeline or input, and reports what is wrong with one at its line. */
record ExpressionReader(String owner, Expression.Compiler compiler) {
    /** An expression over a row's columns and its event time. */
    Expression ofRow(Node node, Scope scope) {
        return ofRow(node, node.text(), scope);
    }

    /** The same for a text that was made from a node's. */
    Expression ofRow(Node node, String text, Scope scope) {
        return compile(
                node,
                text,
                scope,
                Stream.concat(scope.readable().stream(), Stream.of(Column.EVENT_TIME))
                        .toList(),
                "");
    }

    Expression ofWindow(Node node, Scope scope) {
        return compile(
                node,
                node.text(),
                scope,
                scope.readable(),
                " A metric reads one window's bounds, groups, aggregates and earlier metrics.");
    }

    /** The expression of an input's computed column. */
    Expression ofColumn(Node node, Scope scope, ZoneId zone) {
        return compile(
                node, node.text(), scope, "", () -> compiler.compileColumn(owner, node.text(), scope.readable(), zone));
    }

    Expression condition(Node node, Scope scope) {
        return condition(node, node.text(), scope);
    }

    /** The same for a part of a node's text. */
    Expression condition(Node node, String text, Scope scope) {
        Expression expression = ofRow(node, text, scope);
        if (expression.type() != Type.BOOLEAN) {
            throw node.problem(
                    Words.quote(text.strip()) + " is " + expression.type() + ", but a condition must be boolean.");
        }
        return expression;
    }

    /** Reads a map of names and expressions, and declares each as a column that the later ones may read. */
    static List<Rules.Derived> columns(
            Section section, String key, Scope scope, Function<Node.Entry, Expression> reader) {
        return section.each(key, entry -> {
            Optional<Expression> expression = section.problems().attempt(() -> reader.apply(entry));
            Column column = scope.declare(
                    entry.key(), () -> expression.orElseThrow(Problem::followOn).type());
            return new Rules.Derived(column, expression.orElseThrow());
        });
    }

    private Expression compile(Node node, String text, Scope scope, List<Column> columns, String hint) {
        return compile(node, text, scope, hint, () -> compiler.compile(owner, text, columns));
    }

    private static Expression compile(
            Node node, String text, Scope scope, String hint, Supplier<Expression> compilation) {
        if (scope.isDoubtful(text)) {
            throw Problem.followOn();
        }
        try {
            return compilation.get();
        } catch (TidemarkException refused) {
            if (refused.kind() != TidemarkException.Kind.INPUT) {
                throw refused;
            }
            throw node.problem(Words.quote(node.text()) + " " + refused.getMessage() + hint);
        }
    }
}
