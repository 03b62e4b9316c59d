package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.store.embedded.ServerLease;
import dev.tidemark.store.schema.Location;
import java.net.URL;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Keep the embedded database up for other programs, stop it, or print its URL.",
        footer = "  tidemark db start && psql \"$(tidemark db url)\"")
final class DbCommand extends BaseCommand {
    private enum Verb {
        START,
        STOP,
        URL
    }

    @Parameters(
            paramLabel = "start|stop|url",
            description =
                    "start: keep it up until 'db stop'. stop: stop it once no command uses it. url: print its URL,"
                            + " with the password.")
    private String verb = "";

    @Override
    public Integer call() {
        Verb chosen = Stream.of(Verb.values())
                .filter(known -> Words.of(known).equals(verb))
                .findFirst()
                .orElseThrow(() -> TidemarkException.input("'tidemark db' takes start, stop or url."));
        Location location = main().location();
        if (location.url() != null) {
            throw TidemarkException.input("'tidemark db' is for the embedded database, but --db or TIDEMARK_DB names"
                    + " another. Leave that out, or pass --home.");
        }
        switch (chosen) {
            case START -> start(location.home());
            case STOP -> stop(location.home());
            case URL -> url(location.home());
        }
        return Exit.SUCCESS;
    }

    private void start(Path home) {
        try (ServerLease lease = ServerLease.take(home, false)) {
            lease.keep(true);
        }
        print(
                () -> Json.object("running", true),
                () -> List.of("The database is up until 'tidemark db stop'. 'tidemark db url' says where."));
    }

    private void stop(Path home) {
        ServerLease lease = ServerLease.attach(home);
        lease.keep(false);
        boolean stopped = lease.release();
        print(
                () -> Json.object("running", !stopped),
                () -> List.of(
                        stopped
                                ? "The database is stopped."
                                : "Another command is using the database; it stops when that ends."));
    }

    private void url(Path home) {
        try (ServerLease lease = ServerLease.attach(home)) {
            print(() -> Json.object("url", lease.url()), () -> List.of(lease.url()));
            if (!lease.isKept()) {
                note("The database runs only while a command uses it. Keep it up with 'tidemark db start'.");
            }
        }
    }
}
