package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.security.auth.module.UnixSystem;
import dev.tidemark.system.Build;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive that the build has just made, in the hands of an ordinary user who has no checkout. */
class ArchiveIT {
    @TempDir
    Path home;

    @Test
    void runsTheDemoAndTheFlights() throws IOException {
        String release = "tidemark-" + Build.version();
        Files.copy(Path.of("target", release + ".tar.gz"), home.resolve("archive.tar.gz"));
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxrwxrwx"));

        Reply reply = asOrdinaryUser("""
        set -e
        mkdir tools bin && tar -xzf archive.tar.gz -C tools
        ln -s "$PWD/tools/%1$s/bin/tidemark" bin/
        tidemark --version
        tidemark demo
        cd 'tools/%1$s/examples/flights'
        tidemark apply
        tidemark load weather weather.csv.gz
        tidemark load departures departures.csv.gz
        tidemark run
        tidemark sql --format csv 'select sum(flights) as flights from tm_daily.windows'
        JAVA_OPTS="-Xshare:on -Xlog:class+load" tidemark --version | grep 'cli.Main source'
        """.formatted(release));

        assertThat(reply.succeeded().out())
                .startsWith("tidemark " + Build.version())
                .contains(
                        "Its database stays for you to explore",
                        "flights\n27973\n",
                        "cli.Main source: shared objects file");
    }

    private Reply asOrdinaryUser(String script) throws IOException {
        List<String> command = new ArrayList<>(
                new UnixSystem().getUid() == 0
                        ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
                        : List.of());
        command.addAll(List.of("bash", "-c", script));
        ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
        builder.environment().clear();
        builder.environment()
                .putAll(Map.of(
                        "HOME",
                        home.toString(),
                        "PATH",
                        home + "/bin:/usr/bin:/bin",
                        "JAVA_HOME",
                        System.getProperty("java.home")));
        return Processes.finish(builder.start());
    }
}
