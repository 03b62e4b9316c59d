package dev.tidemark.yaml;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Selected;
import dev.tidemark.definition.Type;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's lookups, and adds what they select to its scope. */
final class LookupReader {
    private static final int ROOM_FOR_VERSION_COLUMN = "__seq".length();

    private final Section pipeline;
    private final Inputs inputs;
    private final Scope scope;
    private final @Nullable Input from;
    private final Set<String> names = new HashSet<>();

    LookupReader(Section pipeline, Inputs inputs, Scope scope, @Nullable Input from) {
        this.pipeline = pipeline;
        this.inputs = inputs;
        this.scope = scope;
        this.from = from;
    }

    List<Lookup> read() {
        List<Node> nodes = pipeline.optional("lookups", node -> node.isMap() ? List.of(node) : node.items())
                .orElse(List.of());
        return pipeline.each(nodes, this::lookup);
    }

    private Lookup lookup(Node node) {
        Section section = pipeline.child(
                node,
                "a lookup",
                "dimension",
                "stream",
                "select",
                "match",
                "at",
                "strict",
                "history",
                "max_age",
                "missing",
                "name");
        if (from instanceof Dimension) {
            section.refuse(
                    "has no meaning where 'from' is a dimension", "stream", "at", "strict", "history", "max_age");
        }
        boolean asKnown = isAsKnown(section);
        boolean strict = section.optional("strict", Node::bool).orElse(false);
        boolean required = section.optional("missing", value -> value.oneOf("choice", "keep", "reject"))
                .equals(Optional.of("reject"));
        long maxAge = section.optional("max_age", Node::duration).orElse(Micros.FOREVER);
        Lookup.At at = section.optional("at", this::at).orElse(new Lookup.At.EventTime());
        EventStream stream = section.optional("stream", this::stream).orElse(null);
        if (section.has("stream")) {
            section.refuse("cannot go with 'stream'. Keep one of them", "dimension");
        }
        Optional<Dimension> found = section.mentions("stream")
                ? Optional.ofNullable(stream).flatMap(read -> asDimension(section, read))
                : section.required(
                        "dimension",
                        "the dimension to read; or else 'stream'",
                        name -> inputs.find(name, Dimension.class, "dimension"));
        if (found.isEmpty()) {
            scope.markIncomplete();
            throw Problem.followOn();
        }
        Dimension dimension = found.get();
        if (at instanceof Lookup.At.Latest) {
            section.refuse("cannot go with 'at: latest', where every version is infinitely old", "max_age");
        } else if (dimension.validFrom() == null) {
            section.refuse("needs a dimension with 'valid_from', and '" + dimension.name() + "' has none", "max_age");
        }
        if (asKnown && from != null && (from.arrival() == null) != (dimension.arrival() == null)) {
            section.refuse("cannot be as_known: " + mixedArrivals(from, dimension), "history");
        }
        List<Column> match = match(section, node, scope, dimension);
        List<Selected> select = select(section, inputs.scopeOf(dimension), scope);
        if (!required && !section.mentions("select")) {
            throw node.problem(
                    "a lookup needs 'select', the columns to read, unless it only checks with 'missing: reject'.");
        }
        String name = name(node, section, dimension);
        Column version = scope.add("_" + name + "_seq", Type.INTEGER);
        return new Lookup(name, dimension, stream, match, select, version, at, strict, asKnown, maxAge, required);
    }

    static boolean isAsKnown(Section section) {
        return section.optional("history", value -> value.oneOf("history", "corrected", "as_known"))
                .equals(Optional.of("as_known"));
    }

    private EventStream stream(Node name) {
        EventStream stream = inputs.find(name, EventStream.class, "stream");
        if (stream.changes() != null) {
            throw name.problem("the rows of '" + stream.name()
                    + "' change, so they cannot be looked up as versions. Declare them as a dimension instead.");
        }
        return stream;
    }

    /** A stream has no key of its own, so {@code match} says which of its columns are one. */
    private Optional<Dimension> asDimension(Section section, EventStream stream) {
        Scope theirs = inputs.scopeOf(stream);
        return section.required(
                "match",
                "the columns by which to find the stream's rows",
                node -> stream.asDimension(node.pairs().stream()
                        .map(pair -> theirs.find(pair.value()))
                        .distinct()
                        .toList()));
    }

    /** Reads a section's {@code select}, and declares each of its columns in our scope. */
    static List<Selected> select(Section section, Scope theirs, Scope ours) {
        theirs.pointTo(Hint.SELECT);
        if (section.mentions("select") && !section.has("select")) {
            ours.markIncomplete();
        }
        return section.each(section.optional("select", Node::pairs).orElse(List.of()), pair -> {
            Optional<Column> source = section.problems().attempt(() -> theirs.find(pair.value()));
            if (source.isEmpty() && Hint.isExpression(pair.name(), Set.of())) {
                ours.markIncomplete();
                throw Problem.followOn();
            }
            Column column = ours.declare(
                    pair.key(), () -> source.orElseThrow(Problem::followOn).type());
            return new Selected(column, source.orElseThrow());
        });
    }

    static String mixedArrivals(Input one, Input other) {
        return "only one of '" + one.name() + "' and '" + other.name() + "' has an 'arrival' column, so their"
                + " arrivals cannot be compared. Give both one, or neither";
    }

    private String name(Node node, Section section, Dimension dimension) {
        String name = section.optional("name", value -> value.newName(ROOM_FOR_VERSION_COLUMN))
                .orElse(dimension.name());
        if (!names.add(name)) {
            throw node.problem("two lookups are called '" + name + "'. Give one a 'name' of its own.");
        }
        if (name.length() + ROOM_FOR_VERSION_COLUMN > 63) {
            throw node.problem("'" + name + "' is too long to name a lookup. Give it a shorter 'name'.");
        }
        return name;
    }

    private Lookup.At at(Node node) {
        return switch (node.text()) {
            case "event" -> new Lookup.At.EventTime();
            case "latest" -> new Lookup.At.Latest();
            default -> new Lookup.At.TimeIn(scope.findTime(node));
        };
    }

    /**
     * Finds the pipeline's column for each key column of the dimension. A key column that {@code match} does not
     * mention is matched to the column of the same name.
     */
    static List<Column> match(Section section, Node node, Scope scope, Dimension dimension) {
        return section.has("match")
                ? section.optional("match", pairs -> statedMatch(section, pairs, scope, dimension))
                        .orElse(List.of())
                : section.each(dimension.key(), key -> sameName(node, scope, key));
    }

    private static List<Column> statedMatch(Section section, Node pairs, Scope scope, Dimension dimension) {
        Map<String, Column> stated = new HashMap<>();
        List<String> keyNames = dimension.key().stream().map(Column::name).toList();
        for (Node.Entry pair : pairs.pairs()) {
            int position = keyNames.indexOf(pair.value().text());
            if (position < 0) {
                throw keyNames.isEmpty()
                        ? pair.value().problem("'" + dimension.name() + "' has no key, so there is nothing to match.")
                        : pair.value()
                                .unknown(
                                        "key column of '" + dimension.name() + "' (a match reads ours: theirs)",
                                        keyNames);
            }
            Column ours = scope.find(pair.key());
            Scope.requireSameType(pair.key(), ours, dimension.key().get(position));
            if (stated.put(pair.value().text(), ours) != null) {
                throw pair.value().problem("the key column '" + pair.value().text() + "' is matched twice.");
            }
        }
        return section.each(
                dimension.key(),
                key -> Optional.ofNullable(stated.get(key.name())).orElseGet(() -> sameName(pairs, scope, key)));
    }

    private static Column sameName(Node at, Scope scope, Column key) {
        Column ours;
        try {
            ours = scope.find(at, key.name());
        } catch (Problem missing) {
            throw missing.isFollowOn()
                    ? missing
                    : at.problem("no column here is called '" + key.name() + "', as the dimension's key is. Say which"
                            + " holds it: match: {our_column: " + key.name() + "}.");
        }
        Scope.requireSameType(at, ours, key);
        return ours;
    }
}
