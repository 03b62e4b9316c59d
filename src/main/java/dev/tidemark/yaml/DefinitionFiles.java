package dev.tidemark.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a definition's file and all those that it includes, as one tree. */
final class DefinitionFiles {
    private static final int LARGEST = 2 << 20;
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");
    private static final List<String> MERGED = List.of("streams", "dimensions", "pipelines", "tests");

    /**
     * What the files say.
     *
     * @param source the text to store, which needs no other file
     */
    record Merged(Node root, String source) {}

    private final Problems problems;
    private final Set<Path> seen = new HashSet<>();
    private final Map<String, Node.Entry> singles = new LinkedHashMap<>();
    private final Map<String, Map<String, Node.Entry>> parts = new LinkedHashMap<>();
    private long characters;

    private DefinitionFiles(Problems problems) {
        this.problems = problems;
    }

    static Merged read(Path file, Problems problems) {
        String text = text(file);
        Node root = YamlTree.parse(file.toString(), text, problems);
        if (root.get("include").isEmpty()) {
            return new Merged(root, text);
        }
        DefinitionFiles files = new DefinitionFiles(problems);
        files.seen.add(identity(file));
        files.add(file, root);
        // Without a file that could not be read, most other errors would only be its consequences.
        problems.throwIfAny();
        Node merged = files.merged(root.place());
        return new Merged(merged, storable(merged, text));
    }

    private void add(Path file, Node root) {
        Section top = DefinitionReader.top(root, problems);
        top.optional("version", node -> node.oneOf("version", "1"));
        for (Node.Entry entry : root.entries()) {
            if (MERGED.contains(entry.name())) {
                top.each(entry.name(), declared -> declare(entry.name(), declared));
            } else if (entry.name().equals("project")) {
                problems.check(() -> addProject(entry));
            }
        }
        for (Node pattern : top.optional("include", Node::items).orElse(List.of())) {
            for (Path included : problems.attempt(() -> matches(file, pattern)).orElse(List.of())) {
                if (seen.add(identity(included))) {
                    problems.check(() -> add(included, parse(included, pattern)));
                }
            }
        }
    }

    private Node.Entry declare(String part, Node.Entry entry) {
        Node.Entry earlier =
                parts.computeIfAbsent(part, unused -> new LinkedHashMap<>()).putIfAbsent(entry.name(), entry);
        if (earlier != null) {
            throw entry.key()
                    .problem(Words.quote(entry.name()) + " is declared at "
                            + earlier.key().place() + " too. Remove or rename one.");
        }
        return entry;
    }

    private void addProject(Node.Entry entry) {
        Node earlier = singles.computeIfAbsent(entry.name(), unused -> entry).value();
        if (!earlier.text().equals(entry.value().text())) {
            throw entry.value()
                    .problem("this file is of the project "
                            + Words.quote(entry.value().text()) + ", but " + earlier.place() + " says "
                            + Words.quote(earlier.text()) + ".");
        }
    }

    private Node parse(Path file, Node pattern) {
        String text;
        try {
            text = text(file);
        } catch (TidemarkException unreadable) {
            throw pattern.problem(String.valueOf(unreadable.getMessage()));
        }
        characters += text.length();
        if (characters > LARGEST) {
            problems.add(tooLarge(pattern));
            throw problems.refusal();
        }
        return YamlTree.parse(file.toString(), text, problems);
    }

    /** The files that a pattern names, from the folder of the file that has it, in the order of their paths. */
    private static List<Path> matches(Path from, Node pattern) {
        List<String> steps = List.of(pattern.text().split("/", -1));
        int fixed = (int)
                steps.stream().takeWhile(step -> !WILDCARD.matcher(step).find()).count();
        try {
            Path start = from.resolveSibling(String.join("/", steps.subList(0, fixed)))
                    .normalize();
            List<Path> found = fixed == steps.size()
                    ? Stream.of(start).filter(Files::isRegularFile).toList()
                    : below(start, steps.subList(fixed, steps.size()));
            if (found.isEmpty()) {
                throw pattern.problem("no file matches " + Words.quote(pattern.text())
                        + ". A path starts from the folder of the file that has it.");
            }
            return found;
        } catch (PatternSyntaxException | InvalidPathException malformed) {
            throw pattern.expected("a path, or a pattern such as teams/*.yaml");
        } catch (IOException | UncheckedIOException unreadable) {
            throw pattern.problem(
                    "cannot list the files of " + Words.quote(pattern.text()) + ": " + unreadable.getMessage() + ".");
        }
    }

    /** As in a shell, {@code **} followed by a slash also matches no folder, and a wildcard matches nothing hidden. */
    private static List<Path> below(Path folder, List<String> steps) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        String glob = String.join("/", steps);
        PathMatcher matcher = folder.getFileSystem().getPathMatcher("glob:" + glob.replace("**/", "{,**/}"));
        try (Stream<Path> all = Files.walk(
                folder, glob.contains("**") ? Integer.MAX_VALUE : steps.size(), FileVisitOption.FOLLOW_LINKS)) {
            return all.filter(Files::isRegularFile)
                    .filter(path ->
                            matcher.matches(folder.relativize(path)) && !("/" + folder.relativize(path)).contains("/."))
                    .sorted()
                    .toList();
        }
    }

    private static Path identity(Path file) {
        return file.toAbsolutePath().normalize();
    }

    private Node merged(Place place) {
        List<Node.Entry> entries = new ArrayList<>(singles.values());
        MERGED.stream()
                .filter(parts::containsKey)
                .forEach(part -> entries.add(new Node.Entry(
                        Node.scalar(place, part),
                        Node.map(
                                place,
                                List.copyOf(requireNonNull(parts.get(part)).values())))));
        return Node.map(place, entries);
    }

    /** Every later command reads this text, so it must be within the limits of a single file. It keeps the comment that opens the first file, which the pages show. */
    private static String storable(Node root, String firstFile) {
        Map<String, @Nullable Object> document = YamlText.map(root);
        document.remove("tests");
        String opening = firstFile
                .lines()
                .takeWhile(line -> line.startsWith("#"))
                .map(line -> line + "\n")
                .collect(joining());
        String source = opening + YamlText.of(document);
        Problems ofSource = new Problems("");
        if (source.length() > LARGEST
                || ofSource.attempt(() -> YamlTree.parse("", source, ofSource)).isEmpty()) {
            throw tooLarge(root);
        }
        return source;
    }

    private static Problem tooLarge(Node at) {
        return at.problem("with all that it includes, the definition is over its limit of 2 MB or 500,000 values.");
    }

    /** The text of a definition file, which is UTF-8 or starts with a byte-order mark. */
    private static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(LARGEST + 1);
            if (bytes.length > LARGEST) {
                throw TidemarkException.input(file + " is over 2 MB, the limit for a definition. Is it a data file?");
            }
            boolean wide = bytes.length > 1 && (bytes[0] & 0xFE) == 0xFE && (bytes[1] & 0xFE) == 0xFE;
            String text = (wide ? StandardCharsets.UTF_16 : UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (NoSuchFileException missing) {
            throw TidemarkException.input(
                    "There is no file " + file + ". Name your definition, or draft one with 'tidemark init'.", missing);
        } catch (CharacterCodingException foreign) {
            throw TidemarkException.input(file + " is not UTF-8 text. Save it as UTF-8.", foreign);
        } catch (IOException unreadable) {
            throw TidemarkException.input("Cannot read " + file + ": " + unreadable.getMessage() + ".", unreadable);
        }
    }
}
