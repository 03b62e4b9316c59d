package dev.tidemark.yaml;

import dev.tidemark.definition.Words;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where an expression belongs, when one stands in a place that takes only a name. */
enum Hint {
    COMPUTE("Declare a column for it in the input, as in columns: {NAME: {compute: EXPRESSION}}, and name that here."),
    OWN_COMPUTE("Write the column as {compute: EXPRESSION}."),
    DERIVE("Give it a name under 'derive', as in derive: {NAME: EXPRESSION}, and use that name here."),
    SELECT("Select the columns that it reads, and compute it under the pipeline's 'derive'."),
    METRICS("Give it a name under 'aggregates' or 'metrics', and use that name here."),
    UPSTREAM("Compute it in the upstream pipeline, under 'derive' or 'metrics', and use that name here.");

    private static final Pattern SQL =
            Pattern.compile("(?i)\\w\\(|^\\(|[+*/|<>=%']|::|\\s-\\s|^(case|not)\\s|\\s(and|or|is|in|as|like|at)\\s");

    private final String advice;

    Hint(String advice) {
        this.advice = advice;
    }

    /** A hyphen may be a slip for an underscore, so it counts as a minus only between columns or numbers. */
    static boolean isExpression(String text, Set<String> columns) {
        return SQL.matcher(text).find()
                || (text.contains("-")
                        && Stream.of(text.split("-", -1))
                                .allMatch(term -> columns.contains(term) || term.matches("[\\d.]*")));
    }

    Problem problem(Node at, String text, String wanted) {
        return at.problem(Words.quote(text) + " is an expression, but this takes " + wanted + ". " + advice);
    }

    String advice() {
        return advice;
    }
}
