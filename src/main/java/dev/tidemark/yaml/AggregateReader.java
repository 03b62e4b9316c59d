package dev.tidemark.yaml;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.Words;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what an aggregate computes: a function, over a column or an expression, and perhaps a filter. */
final class AggregateReader {
    private static final Pattern FILTERED = Pattern.compile("(?is)(.*?[\\s)])filter\\s*\\(\\s*where\\b(.*)\\)");
    private static final Pattern MISWRITTEN_FILTER =
            Pattern.compile("(?is)\\w+(\\s*\\(.*\\)\\s*|\\s+)(where\\s|filter\\s*\\().*");
    private static final Pattern CALL = Pattern.compile("(?s)(\\w+)\\s*(?:\\((.*)\\))?");
    private static final Pattern RANKED = Pattern.compile("(?s)(.*),([^(),]*)");
    private static final Pattern COLUMN = Pattern.compile("\"?(?!_event_time\\b)[A-Za-z_]\\w*\"?");

    private final Scope scope;
    private final ExpressionReader expressions;
    private final List<Rules.Derived> aggregated = new ArrayList<>();

    AggregateReader(Scope scope, ExpressionReader expressions) {
        this.scope = scope;
        this.expressions = expressions;
    }

    /** The hidden columns that it has added to the scope, one for each aggregate with an expression or a filter. */
    List<Rules.Derived> aggregated() {
        return List.copyOf(aggregated);
    }

    Aggregate read(String name, Node node) {
        String written = node.text().strip();
        Matcher filtered = FILTERED.matcher(written);
        String filter = filtered.matches() ? filtered.group(2) : null;
        if (filter == null && MISWRITTEN_FILTER.matcher(written).matches()) {
            throw node.expected("a filter in the form: count filter (where status = 'paid')");
        }
        Matcher call = CALL.matcher(filter == null ? written : filtered.group(1).strip());
        if (!call.matches()) {
            throw node.expected("an aggregate such as count or sum(fee); inside { }, quote one that holds a comma."
                    + " Arithmetic on aggregates goes under 'metrics'");
        }
        Aggregate.Kind kind = kind(node, call.group(1));
        String argument = Objects.toString(call.group(2), "").strip();
        BigDecimal fraction = BigDecimal.ZERO;
        if (kind == Aggregate.Kind.PERCENTILE) {
            Matcher ranked = RANKED.matcher(argument);
            if (!ranked.matches()) {
                throw node.expected("percentile(column, 0.95)");
            }
            argument = ranked.group(1).strip();
            fraction = fraction(node, ranked.group(2).strip());
        }
        boolean countsRows = argument.isEmpty() || argument.equals("*");
        if ((countsRows && kind != Aggregate.Kind.COUNT) || argument.matches("\\w+\\s*,[^()]*")) {
            throw node.expected(Words.of(kind) + "(column)");
        }
        if (argument.matches("(?is)distinct\\s.*")) {
            throw node.problem(
                    "an aggregate takes no DISTINCT. To count distinct values, write count_distinct(column).");
        }
        if (argument.matches("(?s)[^('\"]*\\).*")) {
            throw node.problem(Words.quote(node.text())
                    + " is more than one aggregate. Give each its own name, and combine them under 'metrics'.");
        }
        Column column = countsRows && filter == null ? null : input(name, node, countsRows ? "1" : argument, filter);
        if (column != null && !kind.accepts(column.type())) {
            throw node.problem(Words.of(kind) + " cannot take '" + argument.replace("\"", "") + "', which is "
                    + column.type() + ".");
        }
        return new Aggregate(name, kind, column, fraction, written);
    }

    private static Aggregate.Kind kind(Node node, String function) {
        List<String> known = Stream.of(Aggregate.Kind.values()).map(Words::of).toList();
        String lower = function.toLowerCase(Locale.ROOT);
        if (!known.contains(lower)) {
            String advice = known.stream().anyMatch(kind -> node.text().contains("(" + kind + "("))
                    ? "A function of an aggregate goes under 'metrics'."
                    : lower.equals("median") ? "Write percentile(column, 0.5)." : Words.suggest(lower, known);
            throw node.problem("unknown aggregate '" + function + "'. " + advice);
        }
        return Aggregate.Kind.values()[known.indexOf(lower)];
    }

    /** Aggregates skip NULLs, so a filter is an expression that gives NULL for the rows that it leaves out. */
    private Column input(String name, Node node, String argument, @Nullable String filter) {
        if (filter == null && COLUMN.matcher(argument).matches()) {
            return scope.find(node, argument.replace("\"", ""));
        }

        String text = filter == null ? argument : "case when " + filter + "\nthen " + argument + "\nend";
        Expression expression;
        try {
            expression = expressions.ofRow(node, text, scope);
        } catch (Problem inEither) {
            // A fault in the filter is told in its own words, without the CASE that the user never wrote.
            if (filter != null) {
                expressions.condition(node, filter, scope);
            }
            throw inEither;
        }
        Column column = scope.add("_" + name + "_input", expression.type());
        aggregated.add(new Rules.Derived(column, expression));
        return column;
    }

    private static BigDecimal fraction(Node node, String text) {
        if (!text.matches("0|0?\\.\\d{1,30}|1(\\.0+)?")) {
            throw node.expected("a percentile from 0 to 1, such as 0.95");
        }
        return new BigDecimal(text);
    }
}
