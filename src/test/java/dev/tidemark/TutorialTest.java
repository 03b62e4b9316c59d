package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.DocPage;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The worked examples, with their files, commands and expected output all taken from the page. */
class TutorialTest {
    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "docs/tutorial.md",
                "docs/changes.md",
                "docs/chains.md",
                "docs/history.md",
                "docs/recipes.md",
                "docs/closing-walkthrough.md",
                "docs/erasure-walkthrough.md"
            })
    void eachCommandPrintsWhatThePageShows(String path) throws IOException {
        DocPage page = DocPage.read(path);
        page.files().forEach(bench::file);

        assertThat(page.steps()).hasSizeGreaterThan(5);
        for (DocPage.Step step : page.steps()) {
            StringBuilder printed = new StringBuilder();
            for (String command : step.commands().lines().toList()) {
                printed.append(execute(command, page.files().keySet()));
            }
            step.check(new Reply(0, printed.toString(), ""));
        }
    }

    /** Runs a command as if from the folder that holds the page's files, and returns what it printed. */
    private String execute(String command, Set<String> files) {
        List<String> words = WORD.matcher(command)
                .results()
                .map(word -> word.group(1) == null ? word.group() : word.group(1))
                .toList();
        assertThat(words).startsWith("tidemark");
        String folder = bench.folder() + File.separator;
        Reply reply = bench.tidemark(words.stream()
                .skip(1)
                .map(word -> files.contains(word) || word.endsWith(".zip") ? folder + word : word)
                .toArray(String[]::new));
        return reply.exited(words.get(1).equals("diff") ? 1 : 0).out().replace(folder, "");
    }
}
