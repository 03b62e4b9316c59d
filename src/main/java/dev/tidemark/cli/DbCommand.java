package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.EmbeddedDatabase;
import dev.tidemark.app.Location;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import java.net.URL;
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
        EmbeddedDatabase database = new EmbeddedDatabase(location.home());
        switch (chosen) {
            case START -> start(database);
            case STOP -> stop(database);
            case URL -> url(database);
        }
        return Exit.SUCCESS;
    }

    private void start(EmbeddedDatabase database) {
        database.start();
        print(
                () -> Json.object("running", true),
                () -> List.of("The database is up until 'tidemark db stop'. 'tidemark db url' says where."));
    }

    private void stop(EmbeddedDatabase database) {
        boolean stopped = database.stop();
        print(
                () -> Json.object("running", !stopped),
                () -> List.of(
                        stopped
                                ? "The database is stopped."
                                : "Another command is using the database; it stops when that ends."));
    }

    private void url(EmbeddedDatabase database) {
        EmbeddedDatabase.Address address = database.address();
        print(() -> Json.object("url", address.url()), () -> List.of(address.url()));
        if (!address.isKeptUp()) {
            note("The database runs only while a command uses it. Keep it up with 'tidemark db start'.");
        }
    }
}
