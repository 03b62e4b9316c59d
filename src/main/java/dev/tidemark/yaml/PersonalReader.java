package dev.tidemark.yaml;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.FileColumn;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Personal;
import dev.tidemark.definition.Type;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.PersonalUses;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Taints;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads an input's {@code personal}, and refuses the settings that an erasure would break. */
final class PersonalReader {
    private static final List<String> TIMES = List.of("time", "arrival", "valid_from", "valid_to");

    private PersonalReader() {}

    static Personal read(Section input, Scope scope, List<FileColumn> columns) {
        return input.optional("personal", node -> read(input, node, scope, columns))
                .orElse(Personal.NONE);
    }

    private static Personal read(Section input, Node node, Scope scope, List<FileColumn> columns) {
        if (!node.isMap() || node.entries().isEmpty()) {
            throw node.expected("{subject: COLUMN, columns: [COLUMN, ...]}");
        }
        Section personal = input.child(node, "'personal'", "subject", "columns");
        String subject = personal.optional(
                        "subject",
                        name -> scope.find(
                                name, type -> type == Type.TEXT || type == Type.INTEGER, "a text or integer column"))
                .map(Column::name)
                .orElse(null);
        List<String> listed = personal
                .optional(
                        "columns",
                        names -> names.items().isEmpty() ? List.<Column>of() : scope.findAll(names, personal))
                .orElse(List.of())
                .stream()
                .map(Column::name)
                .toList();
        if (subject != null && listed.contains(subject)) {
            throw node.problem("'" + subject + "' is the subject, which gets a pseudonym. Leave it out of 'columns'.");
        }
        return Personal.of(columns, subject, listed);
    }

    /** Refuses to empty a column that has a role in its input, or to give a pseudonym to a version. */
    static void checkRoles(Section section, Input input) {
        Personal personal = input.personal();
        rolesOf(input)
                .forEach((role, columns) -> columns.forEach(column -> {
                    String name = column.name();
                    if (personal.emptied().contains(name)) {
                        String why = input.fileColumns().get(column.position()).compute() == null
                                ? ""
                                : ", which is listed or is computed from a listed column,";
                        section.refuse(
                                "would empty '" + name + "'" + why + " but that is the " + input.kind() + "'s '" + role
                                        + "', which NULL would break."
                                        + (TIMES.contains(role)
                                                ? " Leave it out"
                                                : " Make it the subject, or leave it out"),
                                "personal");
                    } else if (role.equals("version") && personal.replaced().contains(name)) {
                        section.refuse(
                                "cannot give '" + name
                                        + "' a pseudonym, because it is the 'version', whose order counts",
                                "personal");
                    }
                }));
    }

    private static Map<String, List<Column>> rolesOf(Input input) {
        Map<String, List<Column>> roles = new LinkedHashMap<>(input.roles());
        BiConsumer<String, @Nullable Column> add =
                (role, column) -> roles.put(role, Stream.ofNullable(column).toList());
        if (input instanceof Dimension dimension) {
            add.accept("version", dimension.version());
        } else if (input instanceof EventStream stream && stream.changes() != null) {
            add.accept("version", stream.changes().version());
            add.accept("deleted", stream.changes().deleted());
        }
        Capture capture = input.capture();
        add.accept("cursor", capture == null ? null : capture.cursor());
        roles.values().removeIf(columns -> !input.columns().containsAll(columns));
        return roles;
    }

    /** Refuses a subject with two types, and pipelines that need a column which an erasure empties. */
    static void checkUses(Definition definition, Node root, Problems problems) {
        Map<String, Node> names = new HashMap<>();
        root.entries().stream()
                .filter(part -> DefinitionReader.PARTS.contains(part.name()))
                .forEach(part -> part.value().entries().forEach(entry -> names.put(entry.name(), entry.key())));
        BiConsumer<String, String> refuse =
                (name, why) -> problems.add(requireNonNull(names.get(name)).problem(why));
        Map<String, Input> firstWithSubject = new HashMap<>();
        for (Input input : definition.inputs().values()) {
            String subject = input.personal().subject();
            if (subject == null) {
                continue;
            }
            Input first = firstWithSubject.computeIfAbsent(subject, unused -> input);
            if (!first.column(subject)
                    .map(Column::type)
                    .equals(input.column(subject).map(Column::type))) {
                refuse.accept(
                        input.name(),
                        "the subject '" + subject + "' has another type in " + first.name()
                                + ", so the two could not share a pseudonym. Declare both with one type.");
            }
        }
        for (Pipeline pipeline : definition.pipelines().values()) {
            new PersonalUses(Taints.of(definition, pipeline, Input::personal))
                    .brokenByNull()
                    .forEach(
                            use -> refuse.accept(
                                    pipeline.name(),
                                    pipeline.name() + " needs '" + use.column() + "' for " + use.setting()
                                            + ", but an erasure empties " + use.source()
                                            + ", and NULL would break that. Use the subject instead, or take the column out of 'personal'."));
        }
    }
}
