package dev.tidemark.yaml;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Changes;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.RunPolicy;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.Operation;
import dev.tidemark.plan.PassThrough;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Sort;
import dev.tidemark.plan.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one pipeline. */
final class PipelineReader {
    private static final List<String> STREAM_KEYS = List.of(
            "time",
            "clock_offsets",
            "watermark",
            "dedup",
            "derive",
            "where",
            "require",
            "window",
            "group_by",
            "aggregates",
            "late",
            "join",
            "sort",
            "finish");

    private final String name;
    private final Section section;
    private final Inputs inputs;
    private final Expression.Compiler compiler;
    private final @Nullable Input from;
    private final Scope scope;

    PipelineReader(Node.Entry entry, Problems problems, Inputs inputs, Expression.Compiler compiler) {
        this.inputs = inputs;
        this.compiler = compiler;
        name = entry.name();
        String[] keys = Stream.concat(
                        Stream.of("from", "lookups", "checks", "webhook", "schedule"), STREAM_KEYS.stream())
                .toArray(String[]::new);
        section = new Section(entry.key(), entry.value(), "pipeline '" + name + "'", problems, keys);
        from = section.required(
                        "from", "the stream to replay", node -> inputs.find(node, Input.class, "stream or dimension"))
                .orElse(null);
        scope = from == null ? new Scope("") : inputs.scopeOf(from);
        if (from == null) {
            scope.markIncomplete();
        }
    }

    Pipeline read() {
        int own = scope.columns().size();
        List<Lookup> lookups = new LookupReader(section, inputs, scope, from).read();
        if (from instanceof Dimension dimension) {
            section.refuse(
                    "has no meaning where 'from' is a dimension: such a pipeline takes only 'lookups', 'checks', 'webhook' and 'schedule'",
                    STREAM_KEYS.toArray(String[]::new));
            return new Pipeline(
                    name,
                    from,
                    List.of(),
                    new Pipeline.Watermark(0, 1, Micros.FOREVER, Micros.FOREVER),
                    Pipeline.Dedup.off(0),
                    null,
                    lookups,
                    new Rules(List.of(), null, List.of()),
                    addedAfter(own),
                    new Timeline(dimension),
                    /* finish= */ false,
                    runPolicy(),
                    null);
        }
        Rules rules = rules();
        Optional<JoinReader> join = section.optional("join", node -> new JoinReader(section, node, inputs, from));
        List<EventStream> streams = new ArrayList<>();
        if (from instanceof EventStream stream) {
            streams.add(stream);
            join.flatMap(JoinReader::right).ifPresent(streams::add);
        }
        TimingReader timing = new TimingReader(section, inputs, streams);
        List<Pipeline.Clock> clocks = timing.clocks();
        Pipeline.Watermark watermark = timing.watermark();
        Pipeline.Dedup dedup = timing.dedup();
        Operation operation = operation(join);
        Changes changes = ChangesReader.ofPipeline(section, streams, operation);
        boolean finish = section.optional("finish", Node::bool).orElse(false);
        RunPolicy runPolicy = runPolicy();
        if (from == null) {
            throw Problem.followOn();
        }
        return new Pipeline(
                name,
                from,
                clocks,
                watermark,
                changes == null ? dedup : Pipeline.Dedup.off(streams.size()),
                changes,
                lookups,
                rules,
                addedAfter(own),
                operation,
                finish,
                runPolicy,
                null);
    }

    private RunPolicy runPolicy() {
        return new RunPolicyReader(section, scope, !(from instanceof Dimension), this::expression).read();
    }

    private List<Column> addedAfter(int own) {
        return scope.columns().stream().skip(own).toList();
    }

    private Operation operation(Optional<JoinReader> join) {
        boolean sort = section.optional("sort", Node::bool).orElse(false);
        List<String> operators = Stream.of("window", "join", "sort")
                .filter(key -> key.equals("sort") ? sort : section.has(key))
                .toList();
        if (operators.size() > 1) {
            section.refuse(
                    "cannot go with '" + operators.get(0) + "': a pipeline has one operator. Make a second pipeline",
                    operators.stream().skip(1).toArray(String[]::new));
        }
        if (!section.mentions("window")) {
            section.refuse("needs a 'window'", "group_by", "aggregates");
            if (!section.mentions("join")) {
                section.refuse("needs a 'window' or a 'join'", "late");
            }
        }
        Optional<Operation> joined = join.map(reader -> reader.read(scope));
        if (section.has("window")) {
            return new WindowReader(section, scope).read();
        }
        return joined.orElse(sort ? new Sort() : new PassThrough());
    }

    private Rules rules() {
        List<Rules.Derived> derive = section.each("derive", entry -> {
            Optional<Expression> expression = section.problems().attempt(() -> expression(entry.value()));
            Column column = scope.declare(
                    entry.key(), () -> expression.orElseThrow(Problem::followOn).type());
            return new Rules.Derived(column, expression.orElseThrow());
        });
        return new Rules(
                derive,
                section.optional("where", this::predicate).orElse(null),
                section.each("require", entry -> new Rules.Required(entry.key().newName(0), predicate(entry.value()))));
    }

    private Expression predicate(Node node) {
        Expression expression = expression(node);
        if (expression.type() != Type.BOOLEAN) {
            throw node.problem(
                    Words.quote(node.text()) + " is " + expression.type() + ", but a condition must be boolean.");
        }
        return expression;
    }

    private Expression expression(Node node) {
        if (scope.isDoubtful(node.text())) {
            throw Problem.followOn();
        }
        try {
            return compiler.compile(name, node.text(), scope.readable());
        } catch (TidemarkException refused) {
            if (refused.kind() != TidemarkException.Kind.INPUT) {
                throw refused;
            }
            throw node.problem(Words.quote(node.text()) + " " + refused.getMessage());
        }
    }
}
