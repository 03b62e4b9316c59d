package dev.tidemark.yaml;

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
import dev.tidemark.plan.Operation;
import dev.tidemark.plan.PassThrough;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Sort;
import dev.tidemark.plan.Timeline;
import dev.tidemark.plan.Windowing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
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
            "metrics",
            "late",
            "join",
            "sort",
            "finish");

    private final String name;
    private final Section section;
    private final Inputs inputs;
    private final ExpressionReader expressions;
    private final boolean isRead;
    private final boolean readsPipeline;
    private final @Nullable UpstreamReader upstream;
    private final @Nullable Input from;
    private final Scope scope;

    PipelineReader(
            Node.Entry entry, Problems problems, Inputs inputs, Pipelines pipelines, Expression.Compiler compiler) {
        this.inputs = inputs;
        name = entry.name();
        expressions = new ExpressionReader(name, compiler);
        String[] keys = Stream.concat(
                        Stream.of("from", "lookups", "checks", "webhook", "schedule", "description"),
                        STREAM_KEYS.stream())
                .toArray(String[]::new);
        section = new Section(entry.key(), entry.value(), "pipeline '" + name + "'", problems, keys);
        section.checkDescription();
        isRead = pipelines.isRead(name);
        Optional<Node> source = section.required("from", "the stream or pipeline to read", Node::single);
        readsPipeline =
                source.filter(node -> pipelines.names().contains(node.text())).isPresent();
        if (readsPipeline) {
            upstream = problems.attempt(() -> new UpstreamReader(section, pipelines.upstream(source.orElseThrow())))
                    .orElse(null);
            from = upstream == null ? null : upstream.rows();
            scope = upstream == null ? Scope.unknown() : upstream.scope();
        } else {
            upstream = null;
            from = source.flatMap(node -> problems.attempt(
                            () -> inputs.find(node, Input.class, "stream, dimension or pipeline", pipelines.names())))
                    .orElse(null);
            scope = from == null ? Scope.unknown() : inputs.scopeOf(from);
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
                    null,
                    isRead,
                    List.of(),
                    new Pipeline.Watermark(0, 1, Micros.FOREVER, Micros.FOREVER),
                    Pipeline.Dedup.off(0),
                    null,
                    lookups,
                    Rules.NONE,
                    addedAfter(own),
                    new Timeline(dimension),
                    /* finish= */ false,
                    runPolicy(null),
                    null);
        }
        Rules rules = rules();
        scope.pointTo(Hint.DERIVE);
        if (readsPipeline) {
            return downstream(lookups, rules, own);
        }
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
        AggregateReader aggregates = new AggregateReader(scope, expressions);
        Expression joinWhere = join.flatMap(reader -> reader.where(expressions)).orElse(null);
        // An unknown name may have been meant for a pipeline, whose readers need no 'late'.
        boolean isFromUnknown = from == null;
        Operation operation = operation(join, aggregates, isFromUnknown ? OptionalLong.of(0) : OptionalLong.empty());
        Changes changes = ChangesReader.ofPipeline(section, streams, operation);
        boolean finish = section.optional("finish", Node::bool).orElse(false);
        RunPolicy runPolicy = runPolicy(Pipeline.windowingOf(operation).orElse(null));
        if (from == null) {
            throw Problem.followOn();
        }
        return new Pipeline(
                name,
                from,
                null,
                isRead,
                clocks,
                watermark,
                changes == null ? dedup : Pipeline.Dedup.off(streams.size()),
                changes,
                lookups,
                rules.withOperators(joinWhere, aggregates.aggregated()),
                addedAfter(own),
                operation,
                finish,
                runPolicy,
                null);
    }

    private Pipeline downstream(List<Lookup> lookups, Rules rules, int own) {
        AggregateReader aggregates = new AggregateReader(scope, expressions);
        Operation operation = operation(
                Optional.empty(), aggregates, upstream == null ? OptionalLong.of(0) : upstream.inheritedLateness());
        boolean finish = section.optional("finish", Node::bool).orElse(false);
        RunPolicy runPolicy = runPolicy(Pipeline.windowingOf(operation).orElse(null));
        if (upstream == null) {
            throw Problem.followOn();
        }
        Pipeline pipeline = new Pipeline(
                name,
                upstream.rows(),
                upstream.upstream(),
                isRead,
                List.of(upstream.clock()),
                upstream.watermark(),
                Pipeline.Dedup.off(1),
                null,
                lookups,
                rules.withOperators(null, aggregates.aggregated()),
                addedAfter(own),
                operation,
                finish,
                runPolicy,
                null);
        upstream.check(pipeline);
        return pipeline;
    }

    private RunPolicy runPolicy(@Nullable Windowing windowing) {
        return new RunPolicyReader(
                        section, scope, !(from instanceof Dimension), windowing, node -> expressions.ofRow(node, scope))
                .read();
    }

    private List<Column> addedAfter(int own) {
        return scope.columns().stream().skip(own).toList();
    }

    private Operation operation(Optional<JoinReader> join, AggregateReader aggregates, OptionalLong inheritedLateness) {
        boolean sort = section.optional("sort", Node::bool).orElse(false);
        List<String> operators = Stream.of("window", "join", "sort")
                .filter(key -> key.equals("sort") ? sort : section.has(key))
                .toList();
        if (operators.size() > 1) {
            section.refuse(
                    "cannot go with '" + operators.get(0)
                            + "': a pipeline has one operator. Make a second pipeline, with 'from: " + name + "'",
                    operators.stream().skip(1).toArray(String[]::new));
        }
        if (!section.mentions("window")) {
            section.refuse("needs a 'window'", "group_by", "aggregates", "metrics");
            if (!section.mentions("join")) {
                section.refuse("needs a 'window' or a 'join'", "late");
            }
        }
        Optional<Operation> joined = join.map(reader -> reader.read(scope));
        if (section.has("window")) {
            return new WindowReader(section, scope, expressions, aggregates).read(inheritedLateness);
        }
        return joined.orElse(sort ? new Sort() : new PassThrough());
    }

    private Rules rules() {
        return new Rules(
                ExpressionReader.columns(
                        section,
                        "derive",
                        scope,
                        entry -> expressions.ofRow(section.computation(entry, "column"), scope)),
                section.optional("where", node -> expressions.condition(node, scope))
                        .orElse(null),
                section.each(
                        "require",
                        entry -> new Rules.Required(
                                entry.key().newName(0), expressions.condition(entry.value(), scope))));
    }
}
