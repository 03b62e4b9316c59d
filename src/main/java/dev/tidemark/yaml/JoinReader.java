package dev.tidemark.yaml;

import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Selected;
import dev.tidemark.plan.Join;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's {@code join}. */
final class JoinReader {
    private final Section pipeline;
    private final Section join;
    private final Inputs inputs;
    private final @Nullable EventStream right;
    private final boolean isSelfJoin;

    JoinReader(Section pipeline, Node node, Inputs inputs, @Nullable Input from) {
        this.pipeline = pipeline;
        this.inputs = inputs;
        join = pipeline.child(node, "the join", "stream", "match", "between", "type", "select", "where", "history");
        right = join.required("stream", "the stream to join", name -> inputs.find(name, EventStream.class, "stream"))
                .orElse(null);
        isSelfJoin = right != null && right.equals(from);
        if (right != null && from != null && (right.arrival() == null) != (from.arrival() == null)) {
            join.refuse("cannot be joined: " + LookupReader.mixedArrivals(from, right), "stream");
        }
    }

    /** The second stream; none in a self-join. */
    Optional<EventStream> right() {
        return Optional.ofNullable(isSelfJoin ? null : right);
    }

    Optional<Expression> where(ExpressionReader expressions) {
        return join.optional("where", node -> expressions.condition(node, theirs()));
    }

    private Scope theirs() {
        return right == null ? Scope.unknown() : inputs.scopeOf(right);
    }

    Join read(Scope ours) {
        Scope theirs = theirs();
        List<Node.Entry> pairs = join.required("match", "the columns that must be equal", node -> {
                    if (node.pairs().isEmpty()) {
                        throw node.problem("'match' needs at least one column.");
                    }
                    return node.pairs();
                })
                .orElse(List.of());
        List<Selected> match = join.each(pairs, pair -> {
            Selected columns = new Selected(ours.find(pair.key()), theirs.find(pair.value()));
            Scope.requireSameType(pair.key(), columns.ours(), columns.theirs());
            return columns;
        });
        List<Long> between = join.required(
                        "between", "how far apart the times may be, such as [0s, 10m]", JoinReader::between)
                .orElse(List.of(0L, 0L));
        return new Join(
                match.stream().map(Selected::ours).toList(),
                match.stream().map(Selected::theirs).toList(),
                between.get(0),
                between.get(1),
                join.optional("type", node -> node.oneOf("join type", Join.Kind.class))
                        .orElse(Join.Kind.INNER),
                LookupReader.select(join, theirs, ours.copy()),
                new LateReader(pipeline, /* mayBackfill= */ false, OptionalLong.empty()).allowed(),
                isSelfJoin,
                LookupReader.isAsKnown(join));
    }

    private static List<Long> between(Node node) {
        List<Long> bounds = node.items().stream().map(Node::signedDuration).toList();
        if (bounds.size() != 2 || bounds.get(0) > bounds.get(1)) {
            throw node.problem("'between' takes two durations, the lower first, such as [-1m, 10m].");
        }
        return bounds;
    }
}
