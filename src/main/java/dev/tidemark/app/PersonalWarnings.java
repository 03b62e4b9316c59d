package dev.tidemark.app;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Rules;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.PersonalUses;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Taints;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds what an erasure would leave behind under a definition, and the figures that it would change. */
final class PersonalWarnings {
    private PersonalWarnings() {}

    static List<String> of(Definition definition) {
        List<String> warnings = new ArrayList<>();
        definition.inputs().values().forEach(input -> ofInput(definition, input, warnings::add));
        for (Pipeline pipeline : definition.pipelines().values()) {
            warnings.addAll(new PersonalUses(Taints.of(definition, pipeline, Input::personal)).risks());
        }
        return warnings.stream().distinct().toList();
    }

    private static void ofInput(Definition definition, Input input, Consumer<String> warn) {
        List<String> erased = input.personal().columns();
        for (Rules.Derived computed : input.computed()) {
            String name = computed.column().name();
            List<String> read = computed.expression().columns();
            Optional<String> source = read.stream().filter(erased::contains).findFirst();
            if (!erased.contains(name) && source.isPresent()) {
                warn.accept(input.name() + "." + name + " is computed from " + source.get()
                        + ", but an erasure keeps it. List it under 'personal' if it says who a person is.");
            } else if (erased.contains(name) && source.isEmpty() && !read.isEmpty()) {
                warn.accept(input.name() + "." + name + " is computed from " + String.join(", ", read)
                        + ", which an erasure keeps. List that under 'personal' too.");
            }
        }
        definition.inputs().values().stream()
                .flatMap(other -> Stream.ofNullable(other.personal().subject()))
                .filter(subject -> input.column(subject).isPresent() && !erased.contains(subject))
                .forEach(subject -> warn.accept(input.name() + " has the column " + subject
                        + ", but an erasure keeps it there. Add 'personal: {subject: " + subject + "}'."));
    }
}
