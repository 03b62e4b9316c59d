package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.server.ServerOptions;
import dev.tidemark.store.Database;
import dev.tidemark.store.DatabaseUrl;
import dev.tidemark.store.Failures;
import dev.tidemark.store.embedded.ServerLease;
import dev.tidemark.store.schema.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Show Tidemark at work, in an embedded database of its own.",
        footer = {"  tidemark demo", "  tidemark demo --serve --port 8080"})
final class DemoCommand extends BaseCommand {
    @Option(names = "--serve", description = "Serve the pages on a week of real flights, until Ctrl-C.")
    private boolean serve;

    @Option(
            names = "--port",
            paramLabel = "N",
            description = "The port for --serve (default: 8080; 0 is any free one).")
    private @Nullable Integer port;

    @Override
    public Integer call() throws IOException {
        if (port != null && !serve) {
            throw TidemarkException.input("--port is for --serve. Add that, or leave --port out.");
        }
        ServerOptions options = ServerOptions.onPort(port == null ? ServerOptions.USUAL_PORT : port);
        Path home = main().location().home().resolve(serve ? "demo-flights" : "demo");
        try (ServerLease lease = ServerLease.take(home, true)) {
            empty(lease.url());
            try (Database database = new Location(null, home, Map.of()).open()) {
                if (serve) {
                    new DemoFlights(database, out()).replay();
                    ServeCommand.serve(database, options, out());
                    return Exit.SUCCESS;
                }
                boolean reproduced = new DemoStory(database, out()).tell();
                out().println("Its database stays for you to explore: tidemark --home " + shellWord(home.toString())
                        + " diff 1 2 --events");
                out().println("See a week of real flights in your browser: tidemark demo --serve");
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
