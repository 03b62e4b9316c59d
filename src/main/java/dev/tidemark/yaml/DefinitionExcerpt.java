package dev.tidemark.yaml;

import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes the part of a definition that decides the results of some pipelines, and nothing that reaches outside. */
public final class DefinitionExcerpt {
    /** These can hold an address, a credential, or a query on other data. None of them affects a replay. */
    private static final Set<String> OUTSIDE = Set.of("capture", "webhook", "checks", "schedule", "shed");

    private DefinitionExcerpt() {}

    /** The YAML of some pipelines, their upstreams and their inputs. Each computed column states its type. */
    public static String of(Definition definition, Collection<Pipeline> pipelines) {
        Set<String> names = new HashSet<>();
        for (Pipeline pipeline : pipelines) {
            definition.chainOf(pipeline).forEach(each -> names.add(each.name()));
            pipeline.sources().forEach(input -> names.add(input.name()));
        }
        return rewrite("the definition", definition.source(), names::contains, (input, column, settings) -> {
            if (settings.containsKey("compute")) {
                definition.input(input).columns().stream()
                        .filter(declared -> declared.name().equals(column))
                        .forEach(
                                declared -> settings.put("type", declared.type().toString()));
            }
        });
    }

    /** An excerpt from someone else, as it is safe to apply. Its rows come with their computed values. */
    public static String inert(String file, String yaml) {
        return rewrite(file, yaml, name -> true, (input, column, settings) -> settings.remove("compute"));
    }

    private interface ColumnEdit {
        void apply(String input, String column, Map<String, @Nullable Object> settings);
    }

    private static String rewrite(String file, String yaml, Predicate<String> isWanted, ColumnEdit edit) {
        Problems problems = new Problems(file);
        Map<String, Object> top = new LinkedHashMap<>();
        problems.check(() -> {
            for (Node.Entry kind : YamlTree.parse(file, yaml, problems).entries()) {
                Map<String, Object> kept = new LinkedHashMap<>();
                (DefinitionReader.PARTS.contains(kind.name()) ? kind.value().entries() : List.<Node.Entry>of())
                        .stream()
                                .filter(entry -> isWanted.test(entry.name()))
                                .forEach(entry -> kept.put(entry.name(), settings(entry, edit)));
                if (!kept.isEmpty()) {
                    top.put(kind.name(), kept);
                }
            }
        });
        problems.throwIfAny();
        return YamlText.of(top);
    }

    private static Map<String, @Nullable Object> settings(Node.Entry owner, ColumnEdit edit) {
        Map<String, @Nullable Object> settings = YamlText.map(owner.value());
        settings.keySet().removeAll(OUTSIDE);
        for (Node.Entry setting : owner.value().entries()) {
            if (setting.name().equals("columns")) {
                Map<String, @Nullable Object> columns = YamlText.map(setting.value());
                setting.value().entries().stream()
                        .filter(column -> column.value().isMap())
                        .forEach(column -> {
                            Map<String, @Nullable Object> details = YamlText.map(column.value());
                            edit.apply(owner.name(), column.name(), details);
                            columns.put(column.name(), details);
                        });
                settings.put("columns", columns);
            }
        }
        return settings;
    }
}
