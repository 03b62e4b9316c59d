package dev.tidemark.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.cli.Main;
import dev.tidemark.cli.Terminal;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** How a command ended. */
public record Reply(int status, String out, String err) {
    /** Runs a command line in this JVM. */
    public static Reply of(Map<String, String> environment, byte[] input, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Terminal terminal = new Terminal(
                new ByteArrayInputStream(input), new PrintWriter(out), new PrintWriter(err), environment, false);
        int status = Main.execute(terminal, arguments);
        return new Reply(status, out.toString(), err.toString());
    }

    public Reply succeeded() {
        return exited(0);
    }

    public Reply exited(int expected) {
        assertThat(status).as("exit status, after%n%s%s", out, err).isEqualTo(expected);
        return this;
    }

    /** Checks for one plain message with these words in it, and no results. */
    public void failed(int expected, String... words) {
        exited(expected);
        assertThat(err)
                .startsWith("error: ")
                .containsOnlyOnce("error: ")
                .contains(words)
                .doesNotContain("\tat ", "Exception");
        assertThat(out).isEmpty();
    }

    public JsonNode json() {
        return JsonMapper.shared().readTree(out);
    }
}
