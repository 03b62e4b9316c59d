package dev.tidemark.cli;

import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.Failures;
import dev.tidemark.store.Location;
import dev.tidemark.store.embedded.Lease;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(description = "Show Tidemark at work, in an embedded database of its own.", footer = "  tidemark demo")
final class DemoCommand extends Action {
    @Override
    public Integer call() throws IOException {
        Path home = main().location().home().resolve("demo");
        try (Lease lease = Lease.take(home, true)) {
            empty(lease.url());
            try (Database database = new Location(null, home, Map.of()).open()) {
                boolean reproduced = new DemoStory(database, out()).tell();
                out().println("The demo's database stays for you to explore:");
                out().println("  tidemark --home " + shellWord(home.toString()) + " diff 1 2 --events");
                return reproduced ? Exit.SUCCESS : Exit.DIFFERENCE;
            }
        }
    }

    private static void empty(String url) {
        DatabaseUrl maintenance = DatabaseUrl.parse(url.replaceFirst("/tidemark$", "/postgres"), Map.of());
        try (Connection connection = maintenance.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("drop database if exists tidemark with (force)");
            statement.execute("create database tidemark");
        } catch (SQLException failure) {
            throw Failures.of(failure);
        }
    }

    private static String shellWord(String text) {
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
