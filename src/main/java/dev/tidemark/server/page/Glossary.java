package dev.tidemark.server.page;

import dev.tidemark.definition.Input;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Descriptions;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Relation;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a definition says that a pipeline, its inputs and their columns mean. */
public record Glossary(String description, TextTable terms) {
    /** Of a pipeline that the definition may no longer have. */
    static Glossary of(Definition definition, String name) {
        Descriptions descriptions = definition.descriptions();
        Pipeline pipeline = definition.pipelines().get(name);
        Set<List<Cell>> rows = new LinkedHashSet<>();
        if (pipeline != null) {
            Relation shown = pipeline.plan().mainRelation();
            pipeline.plan()
                    .columns(shown)
                    .forEach(column -> add(rows, column.name(), descriptions.of(definition, pipeline, column)));
            pipeline.rules()
                    .derive()
                    .forEach(derived -> add(
                            rows,
                            derived.column().name(),
                            descriptions.of(name + ".derive." + derived.column().name())));
            for (Input input : pipeline.sources()) {
                add(rows, input.name(), descriptions.of(input.name()));
                input.columns()
                        .forEach(column ->
                                add(rows, input.name() + "." + column.name(), descriptions.of(input, column.name())));
            }
        }
        return new Glossary(
                descriptions.of(name).orElse(""),
                TextTable.of("terms", List.of("name", "description"), List.copyOf(rows)));
    }

    private static void add(Set<List<Cell>> rows, String name, Optional<String> description) {
        description.ifPresent(
                text -> rows.add(List.of(Cell.of(name).as("code"), Cell.of(text).as("prose"))));
    }
}
