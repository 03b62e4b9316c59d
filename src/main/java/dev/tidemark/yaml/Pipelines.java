package dev.tidemark.yaml;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Expression;
import dev.tidemark.plan.Pipeline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the pipelines of a definition, each after the one that it reads. */
final class Pipelines {
    private final Map<String, Node.Entry> declared = new LinkedHashMap<>();
    private final Set<String> read = new HashSet<>();
    private final Map<String, Pipeline> finished = new LinkedHashMap<>();
    private final Set<String> broken = new HashSet<>();
    private final List<String> underWay = new ArrayList<>();
    private final Problems problems;
    private final Inputs inputs;
    private final Expression.Compiler compiler;

    Pipelines(List<Node.Entry> entries, Problems problems, Inputs inputs, Expression.Compiler compiler) {
        this.problems = problems;
        this.inputs = inputs;
        this.compiler = compiler;
        for (Node.Entry entry : entries) {
            declared.put(entry.name(), entry);
            if (entry.value().isMap()) {
                entry.value().entries().stream()
                        .filter(setting ->
                                setting.name().equals("from") && setting.value().isText())
                        .forEach(from -> read.add(from.value().text()));
            }
        }
    }

    Map<String, Pipeline> readAll() {
        inputs.declarePipelines(names());
        declared.keySet().forEach(this::readOnce);
        return Collections.unmodifiableMap(finished);
    }

    Set<String> names() {
        return declared.keySet();
    }

    /** Whether some pipeline's {@code from} has this name. */
    boolean isRead(String name) {
        return read.contains(name);
    }

    /** The pipeline that a {@code from} names. */
    Pipeline upstream(Node name) {
        int first = underWay.indexOf(name.text());
        if (first >= 0) {
            throw name.problem("pipelines cannot read each other in a circle: "
                    + String.join(" reads ", underWay.subList(first, underWay.size())) + " reads " + name.text() + ".");
        }
        readOnce(name.text());
        Pipeline found = finished.get(name.text());
        if (found == null) {
            throw Problem.followOn();
        }
        if (found.output().isEmpty()) {
            throw name.problem("'" + found.name()
                    + "' is a timeline, which has no events to read. Look up its dimensions instead.");
        }
        return found;
    }

    private void readOnce(String name) {
        if (finished.containsKey(name) || broken.contains(name)) {
            return;
        }
        underWay.add(name);
        int known = problems.countWithFollowOns();
        Optional<Pipeline> pipeline = problems.attempt(
                () -> new PipelineReader(requireNonNull(declared.get(name)), problems, inputs, this, compiler).read());
        underWay.remove(name);
        if (pipeline.isPresent() && problems.countWithFollowOns() == known) {
            finished.put(name, pipeline.get());
        } else {
            broken.add(name);
        }
    }
}
