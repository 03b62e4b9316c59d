package dev.tidemark.team;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.DocPage;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Follows the page in a real shell, section by section, with {@code tidemark} as a process of its own. */
class TeamWalkthroughTest {
    private static final String TIDEMARK =
            "set -e; tidemark() { \"$JAVA\" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC dev.tidemark.cli.Main \"$@\"; }\n";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void eachCommandPrintsWhatThePageShows() throws IOException {
        for (String section :
                DocPage.read("docs/team-walkthrough.md").markdown().split("\n## ")) {
            DocPage part = new DocPage(section);
            part.files().forEach(bench::file);
            for (DocPage.Step step : part.steps()) {
                step.check(shell(step.commands()));
            }
        }

        assertThat(bench.folder().resolve("plan.md")).content().contains("| sum of revenue | 25 | 36 | +11 |");
        assertThat(bench.value("select revenue from tm_monthly.windows")).isEqualTo("23");
    }

    private Reply shell(String commands) throws IOException {
        ProcessBuilder builder = new ProcessBuilder("bash", "-c", TIDEMARK + commands)
                .directory(bench.folder().toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
        builder.environment()
                .putAll(Map.of(
                        "TIDEMARK_DB",
                        bench.url(),
                        "JAVA",
                        System.getProperty("java.home") + "/bin/java",
                        "CLASSPATH",
                        System.getProperty("java.class.path"),
                        "GIT_CONFIG_GLOBAL",
                        Files.writeString(
                                        bench.folder().resolve("git.config"),
                                        "[user]\nname = test\nemail = test@example.com\n")
                                .toString()));
        return Processes.finish(builder.start());
    }
}
