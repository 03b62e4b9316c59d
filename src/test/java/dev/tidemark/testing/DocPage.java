package dev.tidemark.testing;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown page whose examples a test runs as they are written. */
public record DocPage(String markdown) {
    private static final Pattern STEP = Pattern.compile("(?s)```sh\n(.*?)```\\s*(?:```text\n(.*?)```)?");
    private static final Pattern FILE = Pattern.compile("(?s)[Ss]ave\\s+this\\s+as\\s+`([^`]+)`:\\s+```\\w+\n(.*?)```");

    public static DocPage read(String path) throws IOException {
        return new DocPage(Files.readString(Path.of(path)));
    }

    /** The content of each block that follows the words "save this as `name`:", by that name. */
    public Map<String, String> files() {
        return FILE.matcher(markdown).results().collect(toMap(file -> file.group(1), file -> file.group(2)));
    }

    /** The {@code sh} blocks, in the page's order. */
    public List<Step> steps() {
        return STEP.matcher(markdown)
                .results()
                .map(step -> new Step(step.group(1), Optional.ofNullable(step.group(2))))
                .toList();
    }

    /** An {@code sh} block, and the {@code text} block directly after it, which shows what the commands print. */
    public record Step(String commands, Optional<String> output) {
        /** Compares a reply with the page, where "…" stands for any one word. If it shows no output, success will do. */
        public void check(Reply reply) {
            output.ifPresentOrElse(
                    shown -> assertThat(reply.out())
                            .as("the output of%n%s%s", commands, reply.err())
                            .matches(Stream.of(shown.split("…", -1))
                                    .map(Pattern::quote)
                                    .collect(joining("\\S+"))),
                    reply::succeeded);
        }
    }
}
