package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.cli.Main;
import dev.tidemark.testing.Case;
import dev.tidemark.testing.DocPage;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The auditor's walkthrough, run in a shell as it is written. */
class WalkthroughTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void eachCommandPrintsWhatThePageShows() throws IOException {
        List<DocPage.Step> steps = DocPage.read("docs/audit-walkthrough.md").steps();
        assertThat(steps).hasSizeGreaterThan(5);
        for (DocPage.Step step : steps) {
            step.check(shell(step.commands()));
        }
    }

    private Reply shell(String commands) throws IOException {
        String program = "\"$JAVA\" -XX:TieredStopAtLevel=1 " + Main.class.getName();
        ProcessBuilder shell = new ProcessBuilder(
                "bash", "-ec", commands.replace("./tidemark", program).replace("unset TIDEMARK_DB;", ""));
        shell.environment()
                .putAll(Map.of(
                        "JAVA",
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                        "CLASSPATH", System.getProperty("java.class.path"),
                        "TIDEMARK_DB", bench.url(),
                        "flights", Case.named("11-flights").folder().toString()));
        return Processes.finish(shell.start());
    }
}
