package dev.tidemark.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Words;
import dev.tidemark.plan.Definition;
import dev.tidemark.plan.Pipeline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads a whole definition. */
public final class DefinitionReader {
    private static final int LARGEST_FILE = 2 << 20;

    private DefinitionReader() {}

    /** The text of a definition file, which is UTF-8 or starts with a byte-order mark. */
    public static String source(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(LARGEST_FILE + 1);
            if (bytes.length > LARGEST_FILE) {
                throw TidemarkException.input(file + " is over 2 MB, the limit for a definition. Is it a data file?");
            }
            boolean wide = bytes.length > 1 && (bytes[0] & 0xFE) == 0xFE && (bytes[1] & 0xFE) == 0xFE;
            String text = (wide ? StandardCharsets.UTF_16 : UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (NoSuchFileException missing) {
            throw TidemarkException.input("There is no file " + file + ". Name the definition to apply.", missing);
        } catch (CharacterCodingException foreign) {
            throw TidemarkException.input(file + " is not UTF-8 text. Save it as UTF-8.", foreign);
        } catch (IOException unreadable) {
            throw TidemarkException.input("Cannot read " + file + ": " + unreadable.getMessage() + ".", unreadable);
        }
    }

    /**
     * Checks and resolves a definition.
     *
     * @param file what messages call it
     * @throws TidemarkException listing every error, each with its line
     */
    public static Definition read(String file, String yaml, Expression.Compiler compiler) {
        Problems problems = new Problems(file);
        Optional<Definition> definition = problems.attempt(() -> read(yaml, problems, compiler));
        problems.throwIfAny();
        return definition.orElseThrow();
    }

    private static Definition read(String yaml, Problems problems, Expression.Compiler compiler) {
        Node root = YamlTree.parse(yaml, problems);
        if (root.entries().isEmpty()) {
            throw root.problem("the definition is empty. It needs 'streams' or 'dimensions', and 'pipelines'.");
        }
        Section top =
                new Section(root, root, "the definition", problems, "version", "streams", "dimensions", "pipelines");
        top.optional("version", node -> node.oneOf("version", "1"));
        Map<String, SortedMap<String, String>> settings = new LinkedHashMap<>();
        Inputs inputs = new Inputs();
        top.each("streams", entry -> {
            inputs.declare(claim(entry, 0, settings, problems));
            return InputReader.stream(entry, problems, inputs, compiler);
        });
        top.each("dimensions", entry -> {
            inputs.declare(claim(entry, 0, settings, problems));
            return InputReader.dimension(entry, problems, inputs, compiler);
        });
        List<Node.Entry> declared = top.each("pipelines", entry -> {
            claim(entry, "tm_".length(), settings, problems);
            return entry;
        });
        Map<String, Pipeline> pipelines = new Pipelines(declared, problems, inputs, compiler).readAll();
        Definition definition = new Definition(yaml, inputs.all(), pipelines, Collections.unmodifiableMap(settings));
        if (problems.count() == 0) {
            PersonalReader.checkUses(definition, root, problems);
        }
        return definition;
    }

    /**
     * Registers the name of an input or pipeline, and records its settings by dotted path. Inputs and pipelines share
     * one namespace, so a name that is already taken is an error.
     */
    private static String claim(
            Node.Entry entry, int room, Map<String, SortedMap<String, String>> settings, Problems problems) {
        problems.check(() -> entry.key().newName(room));
        SortedMap<String, String> flat = new TreeMap<>();
        if (settings.putIfAbsent(entry.name(), Collections.unmodifiableSortedMap(flat)) != null) {
            throw entry.key()
                    .problem("the name " + Words.quote(entry.name()) + " is taken: streams, dimensions and pipelines"
                            + " share one namespace.");
        }
        entry.value().flatten("", flat);
        return entry.name();
    }
}
