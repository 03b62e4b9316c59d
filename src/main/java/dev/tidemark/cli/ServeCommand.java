package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.server.LoadTargets;
import dev.tidemark.server.Server;
import dev.tidemark.server.ServerOptions;
import dev.tidemark.system.ShutdownTasks;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Run as a service: schedules, an HTTP API, pages and metrics.",
        footer = {
            "  tidemark serve --port 8080 --rate 50000",
            "  tidemark serve --target-utilisation 0.7 --target-p99 500ms",
            "",
            "TIDEMARK_TOKEN guards all but /healthz, and any address but loopback needs it.",
            "TIDEMARK_READ_TOKEN may only read."
        })
final class ServeCommand extends BaseCommand {
    @Option(names = "--port", paramLabel = "N", description = "The port (default: 8080; 0 is any free one).")
    private int port = ServerOptions.DEFAULT_PORT;

    @Option(names = "--host", paramLabel = "ADDRESS", description = "The address to listen on (default: 127.0.0.1).")
    private String host = ServerOptions.LOOPBACK;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "The rows a second that each input takes (default: no limit).")
    private long rate;

    @Option(
            names = "--burst",
            paramLabel = "N",
            description = "The rows that it takes at once after a quiet time (default: the rate).")
    private @Nullable Long burst;

    @Option(names = "--queue", paramLabel = "N", description = "How many appends may wait for a writer (default: 32).")
    private int queue = ServerOptions.DEFAULT_QUEUE;

    @Option(
            names = "--target-utilisation",
            paramLabel = "SHARE",
            description = "Adapt each input's rate and burst to keep the writers at most this busy, from 0.01 to 1.")
    private @Nullable String targetUtilisation;

    @Option(
            names = "--target-p99",
            paramLabel = "DURATION",
            description = "Adapt them so that 99%% of appends are committed within this time.")
    private @Nullable String targetP99;

    @Override
    public Integer call() {
        ServerOptions options = new ServerOptions(
                host,
                port,
                rate,
                burst == null ? rate : burst,
                queue,
                LoadTargets.parse(targetUtilisation, targetP99),
                main().terminal().environment());
        try (Application app = warnedOfEncoding(open())) {
            serve(app, options, out());
            return Exit.SUCCESS;
        }
    }

    /** Serves until the process is told to end. */
    static void serve(Application app, ServerOptions options, PrintWriter out) {
        try (Server server = Server.start(app, options)) {
            ShutdownTasks.add(server::close);
            ShutdownTasks.expectSignal();
            out.println("Serving on " + server.url() + " until Ctrl-C.");
            out.flush();
            server.awaitStop();
        }
    }
}
