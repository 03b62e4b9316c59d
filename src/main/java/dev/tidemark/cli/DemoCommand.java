package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.EmbeddedDatabase;
import dev.tidemark.server.ServerOptions;
import java.io.IOException;
import java.nio.file.Path;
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
        ServerOptions options = ServerOptions.onPort(port == null ? ServerOptions.DEFAULT_PORT : port);
        Path home = main().location().home().resolve(serve ? "demo-flights" : "demo");
        try (Application app = new EmbeddedDatabase(home).openEmptied()) {
            if (serve) {
                new DemoFlights(app, out()).replay();
                ServeCommand.serve(app, options, out());
                return Exit.SUCCESS;
            }
            boolean reproduced = new DemoStory(app, out()).tell();
            out().println("Its database stays for you to explore: tidemark --home " + shellWord(home.toString())
                    + " diff 1 2 --events");
            out().println("See a week of real flights in your browser: tidemark demo --serve");
            return reproduced ? Exit.SUCCESS : Exit.DIFFERENCE;
        }
    }

    private static String shellWord(String text) {
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
