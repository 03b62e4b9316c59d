package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.cli.Main;
import dev.tidemark.testing.Case;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The auditor's walkthrough, run in a shell as it is written. */
class WalkthroughTest {
    private static final Pattern STEP = Pattern.compile("(?s)```sh\n(.*?)```\\s*(?:```text\n(.*?)```)?");

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void eachCommandPrintsWhatThePageShows() throws IOException {
        List<MatchResult> steps = STEP.matcher(Files.readString(Path.of("docs/audit-walkthrough.md")))
                .results()
                .toList();
        assertThat(steps).hasSizeGreaterThan(5);
        for (MatchResult step : steps) {
            Reply reply = shell(step.group(1));
            if (step.group(2) == null) {
                reply.succeeded();
            } else {
                assertThat(reply.out())
                        .matches(Stream.of(step.group(2).split("…", -1))
                                .map(Pattern::quote)
                                .collect(joining("\\S+")));
            }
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
