package dev.tidemark.yaml;

import dev.tidemark.definition.Expression;
import dev.tidemark.definition.PipelineTest;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Reads a whole definition. Each method throws a {@link TidemarkException} that lists every error, with its line. */
public final class DefinitionReader {
    /** The top-level keys under which inputs and pipelines are declared. */
    static final List<String> PARTS = List.of("streams", "dimensions", "pipelines");

    /** A definition as its files have it. The tests are not stored with it. */
    public record WithTests(Definition definition, List<PipelineTest> tests) {}

    private final Problems problems;
    private final Expression.Compiler compiler;
    private final Settings settings = new Settings();

    private DefinitionReader(Problems problems, Expression.Compiler compiler) {
        this.problems = problems;
        this.compiler = compiler;
    }

    /** Checks and resolves the definition in a file, and in those that it includes. */
    public static WithTests read(Path file, Expression.Compiler compiler) {
        Problems problems = new Problems(file.toString());
        return problems.require(() -> {
            DefinitionFiles.Merged files = DefinitionFiles.read(file, problems);
            Section top = top(files.root(), problems);
            Definition definition = new DefinitionReader(problems, compiler).read(files.root(), top, files.source());
            return new WithTests(definition, new TestsReader(top, definition).read());
        });
    }

    /**
     * Checks and resolves a definition that is one text, such as a stored one.
     *
     * @param name what messages call it
     */
    public static Definition read(String name, String yaml, Expression.Compiler compiler) {
        Problems problems = new Problems(name);
        return problems.require(() -> {
            Node root = YamlTree.parse(name, yaml, problems);
            Section top = top(root, problems);
            top.refuse("needs a definition that is read from a file", "include");
            return new DefinitionReader(problems, compiler).read(root, top, yaml);
        });
    }

    static Section top(Node root, Problems problems) {
        return new Section(
                root,
                root,
                "the definition",
                problems,
                "version",
                "project",
                "include",
                "streams",
                "dimensions",
                "pipelines",
                "tests");
    }

    private Definition read(Node root, Section top, String source) {
        if (root.entries().isEmpty()) {
            throw root.problem("the definition is empty. It needs 'streams' or 'dimensions', and 'pipelines'.");
        }
        top.optional("version", node -> node.oneOf("version", "1"));
        String project = top.optional("project", DefinitionReader::project).orElse(null);
        Inputs inputs = new Inputs();
        top.each("streams", entry -> {
            inputs.declare(claim(entry, 0));
            return InputReader.stream(entry, problems, inputs, compiler);
        });
        top.each("dimensions", entry -> {
            inputs.declare(claim(entry, 0));
            return InputReader.dimension(entry, problems, inputs, compiler);
        });
        List<Node.Entry> declared = top.each("pipelines", entry -> {
            claim(entry, "tm_".length());
            return entry;
        });
        Map<String, Pipeline> pipelines = new Pipelines(declared, problems, inputs, compiler).readAll();
        Definition definition =
                new Definition(source, project, inputs.all(), pipelines, settings.all(), settings.descriptions());
        if (problems.count() == 0) {
            PersonalReader.checkUses(definition, root, problems);
        }
        return definition;
    }

    private static String project(Node node) {
        if (!node.text().matches("[\\p{L}\\d][\\p{L}\\d_. -]{0,62}")) {
            throw node.expected("a name of up to 63 letters, digits, spaces, dots, hyphens and underscores");
        }
        return node.text();
    }

    private String claim(Node.Entry entry, int room) {
        problems.check(() -> entry.key().newName(room));
        settings.add(entry);
        return entry.name();
    }
}
