package dev.tidemark.yaml;

import dev.tidemark.definition.Check;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.RunPolicy;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.plan.Role;
import dev.tidemark.plan.Windowing;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's {@code checks}, {@code webhook} and {@code schedule}. */
final class RunPolicyReader {
    private static final List<String> COMMON_KEYS = List.of("kind", "severity");
    private static final List<String> OTHER_KEYS = List.of(
            "max",
            "min",
            "over",
            "min_rows",
            "column",
            "columns",
            "threshold",
            "left",
            "right",
            "tolerance",
            "query",
            "only");
    private static final BigDecimal DEFAULT_THRESHOLD = new BigDecimal("3.5");

    private final Section pipeline;
    private final Scope scope;
    private final boolean hasRows;
    private final @Nullable Windowing windowing;
    private final Function<Node, Expression> expressions;

    RunPolicyReader(
            Section pipeline,
            Scope scope,
            boolean hasRows,
            @Nullable Windowing windowing,
            Function<Node, Expression> expressions) {
        this.windowing = windowing;
        this.pipeline = pipeline;
        this.scope = scope;
        this.hasRows = hasRows;
        this.expressions = expressions;
    }

    RunPolicy read() {
        return new RunPolicy(
                pipeline.each("checks", this::check),
                pipeline.optional("webhook", this::webhook).orElse(null),
                pipeline.optional("schedule", node -> ServiceReader.schedule(pipeline, node))
                        .orElse(null));
    }

    private RunPolicy.Webhook webhook(Node node) {
        if (node.isMap()) {
            return pipeline.child(node, "the webhook", "env")
                    .required(
                            "env",
                            "the environment variable that holds the URL",
                            name -> new RunPolicy.Webhook(name.text(), /* isVariable= */ true))
                    .orElseThrow(Problem::followOn);
        }
        if (!RunPolicy.Webhook.isUrl(node.text())) {
            throw node.problem(
                    "a webhook is an http or https URL without a login, or {env: NAME} to read one from the environment.");
        }
        return new RunPolicy.Webhook(node.text(), /* isVariable= */ false);
    }

    private Check check(Node.Entry entry) {
        String name = entry.key().newName(0);
        String[] keys = Stream.concat(COMMON_KEYS.stream(), OTHER_KEYS.stream()).toArray(String[]::new);
        Section section = pipeline.child(entry.value(), "check '" + name + "'", keys);
        boolean blocks = section.required(
                        "severity",
                        "warn, or block to keep a failing run from becoming current",
                        node -> node.oneOf("severity", "warn", "block"))
                .equals(Optional.of("block"));
        Check.Kind kind = section.required(
                        "kind", "what to measure, such as late or sql", node -> node.oneOf("kind", Check.Kind.class))
                .orElseThrow(Problem::followOn);
        if (!hasRows && kind != Check.Kind.SQL) {
            section.refuse("can only be sql where 'from' is a dimension", "kind");
        }
        if (hasRows && kind == Check.Kind.RESTATED && !pipeline.mentions("window")) {
            section.refuse("can be restated only in a pipeline that has a 'window'", "kind");
        }
        section.refuse(
                "does not belong to a check of kind " + Words.of(kind),
                OTHER_KEYS.stream().filter(key -> !takes(kind, key)).toArray(String[]::new));
        Optional<Long> over = kind == Check.Kind.DRIFT
                ? section.required("over", "the length of the spans to compare", Node::positiveDuration)
                : section.optional("over", Node::positiveDuration);
        long minRows = section.optional("min_rows", Node::positiveInteger).orElse(1L);
        return new Check(
                name, kind, blocks, bound(section, kind), over.orElse(Micros.FOREVER), minRows, subject(section, kind));
    }

    private static boolean takes(Check.Kind kind, String key) {
        return switch (key) {
            case "max" -> kind != Check.Kind.COMPLETENESS && kind != Check.Kind.SQL;
            case "min", "columns" -> kind == Check.Kind.COMPLETENESS;
            case "column" -> kind == Check.Kind.OUTLIERS || kind == Check.Kind.DRIFT || kind == Check.Kind.RESTATED;
            case "only" -> kind == Check.Kind.RESTATED;
            case "threshold" -> kind == Check.Kind.OUTLIERS;
            case "left", "right", "tolerance" -> kind == Check.Kind.AGREEMENT;
            case "query" -> kind == Check.Kind.SQL;
            default -> kind != Check.Kind.SQL && kind != Check.Kind.RESTATED;
        };
    }

    private static BigDecimal bound(Section section, Check.Kind kind) {
        Optional<BigDecimal> bound = switch (kind) {
            case SQL -> Optional.empty();
            case AGREEMENT -> section.optional("max", RunPolicyReader::share);
            case COMPLETENESS ->
                section.required("min", "the lowest share that passes, such as 99%", RunPolicyReader::share);
            case RESTATED ->
                section.required(
                        "max",
                        "how many windows may be restated, or how far 'column' may move, such as 0",
                        RunPolicyReader::amount);
            case LAG ->
                section.required(
                        "max",
                        "the longest lag that passes, such as 5m",
                        node -> BigDecimal.valueOf(node.duration(), 6));
            case DRIFT ->
                section.required("max", "the greatest change that passes, such as 20%", RunPolicyReader::ratio);
            case LATE, DUPLICATE, CANCELLED, INVALID, MISSING, DROPPED, OUTLIERS ->
                section.required("max", "the highest share that passes, such as 1%", RunPolicyReader::share);
        };
        return bound.orElse(BigDecimal.ZERO);
    }

    private Check.Subject subject(Section section, Check.Kind kind) {
        List<Column> columns = List.of();
        List<Expression> compared = List.of();
        Optional<BigDecimal> margin = Optional.empty();
        if (kind == Check.Kind.COMPLETENESS) {
            columns = section.required("columns", "those that should have values", node -> scope.findAll(node, section))
                    .orElse(columns);
        } else if (kind == Check.Kind.RESTATED) {
            columns = section.optional("column", this::aggregate).stream().toList();
        } else if (takes(kind, "column")) {
            columns =
                    section
                            .required(
                                    "column",
                                    "the number to watch",
                                    node -> scope.find(node, Type::isNumber, "a number"))
                            .stream()
                            .toList();
            margin = section.optional("threshold", RunPolicyReader::number).or(() -> Optional.of(DEFAULT_THRESHOLD));
        } else if (kind == Check.Kind.AGREEMENT) {
            compared = Stream.of("left", "right")
                    .flatMap(side -> section.required(side, "one way to compute the quantity", this::quantity).stream())
                    .toList();
            margin = section.optional("tolerance", RunPolicyReader::number);
        }
        String query = kind == Check.Kind.SQL
                ? section.required("query", "SQL that must return no rows", Node::text)
                        .orElse("")
                : "";
        boolean onlyClosed =
                section.optional("only", node -> node.oneOf("status", "closed")).isPresent();
        return new Check.Subject(
                columns, compared, margin.orElse(BigDecimal.ZERO), query.replaceFirst(";\\s*$", ""), onlyClosed);
    }

    /** Finds an aggregate or a metric that is a number. */
    private Column aggregate(Node node) {
        if (windowing == null) {
            throw Problem.followOn();
        }
        List<Column> numbers = windowing.row().stream()
                .filter(column ->
                        column.role() == Role.AGGREGATE && column.type().isNumber() && !column.array())
                .map(ResultColumn::column)
                .toList();
        return numbers.stream()
                .filter(column -> column.name().equals(node.text()))
                .findFirst()
                .orElseThrow(() -> Hint.isExpression(node.text(), Set.of())
                        ? Hint.METRICS.problem(node, node.text(), "an aggregate's name")
                        : node.unknown(
                                "numeric aggregate",
                                numbers.stream().map(Column::name).toList()));
    }

    private static BigDecimal amount(Node node) {
        if (node.text().endsWith("%")) {
            throw node.expected("a count of windows, or an amount of 'column', rather than a share");
        }
        return number(node);
    }

    private Expression quantity(Node node) {
        Expression expression = expressions.apply(node);
        if (!expression.type().isNumber()) {
            throw node.problem(Words.quote(node.text()) + " is " + expression.type() + ", but this needs a number.");
        }
        return expression;
    }

    static BigDecimal share(Node node) {
        if (ratio(node).compareTo(BigDecimal.ONE) > 0) {
            throw node.expected("a share from 0 to 1, or from 0% to 100%");
        }
        return ratio(node);
    }

    private static BigDecimal ratio(Node node) {
        String text = node.text();
        return text.endsWith("%")
                ? number(node, text.substring(0, text.length() - 1).strip()).movePointLeft(2)
                : number(node);
    }

    private static BigDecimal number(Node node) {
        return number(node, node.text());
    }

    private static BigDecimal number(Node node, String text) {
        if (!text.matches("(\\d{1,30}(\\.\\d{1,30})?|\\.\\d{1,30})([eE]-?\\d{1,2})?")) {
            throw node.expected("a number that is not negative");
        }
        return new BigDecimal(text);
    }
}
