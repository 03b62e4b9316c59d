package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The examples in the docs, run as they are written. */
class DocsTest {
    private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]+))?\\)");

    @RegisterExtension
    final Workbench bench = new Workbench();

    private static String block(String file, String language) throws IOException {
        Matcher block = Pattern.compile("(?s)```" + language + "\n(.*?)```").matcher(Files.readString(Path.of(file)));
        assertThat(block.find()).isTrue();
        return block.group(1);
    }

    @Test
    void theChecksFitTheReadmesDefinition() throws IOException {
        bench.apply(
                block("README.md", "yaml") + block("docs/checks.md", "yaml").replaceFirst("(?s).*# \\.\\.\\.\n", ""));

        assertThat(bench.run().out()).contains("4 of 4 passed");
    }

    @Test
    void theGrantsLetAProducerAppendAndAnAnalystReadAndNoMore() throws IOException {
        bench.apply(block("README.md", "yaml"));
        String producer = bench.name() + "_producer";
        String analyst = bench.name() + "_analyst";
        for (String role : List.of(producer, analyst)) {
            TestPostgres.administer("create role " + role + " login password '" + TestPostgres.passwordOf(role) + "'");
        }
        String asProducer = TestPostgres.urlAs(producer, bench.name());
        String asAnalyst = TestPostgres.urlAs(analyst, bench.name());
        try {
            bench.rows(block("docs/operations.md", "sql")
                    .replace("to producer", "to " + producer)
                    .replace("to analyst", "to " + analyst));

            Queries.rows(
                    asProducer,
                    "insert into tidemark_in.signups (signup_id, fee, signed_up_at) values ('a', 5, now())");
            bench.run();

            assertThat(Queries.rows(asAnalyst, "select fee, accepted from tm_signups_by_city.enriched, tidemark.runs"))
                    .containsExactly("5|1");
            assertThatThrownBy(() -> Queries.rows(asProducer, "table tidemark_in.signups"))
                    .hasMessageContaining("permission denied");
            assertThatThrownBy(() -> Queries.rows(asAnalyst, "table tidemark_store.runs"))
                    .hasMessageContaining("permission denied");
        } finally {
            bench.asSuperuser(
                    "drop owned by " + producer + ", " + analyst + "; drop role " + producer + ", " + analyst);
        }
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        try (Stream<Path> pages = Stream.concat(Stream.of(Path.of("README.md")), Files.list(Path.of("docs")))) {
            for (Path page :
                    pages.filter(file -> file.toString().endsWith(".md")).toList()) {
                Matcher link = LINK.matcher(Files.readString(page));
                while (link.find()) {
                    Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                    assertThat(target).exists();
                    if (link.group(2) != null) {
                        assertThat(anchors(target)).as("linked from %s", page).contains(link.group(2));
                    }
                }
            }
        }
    }

    /** The anchors that GitHub gives to a page's headings. */
    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }
}
