package dev.tidemark.cli;

import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.store.Database;
import dev.tidemark.store.catalog.Loads;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Leave a load out of later runs. Its rows stay stored, so earlier runs still reproduce.",
        footer = "  tidemark void 7")
final class VoidCommand extends Action {
    @Parameters(paramLabel = "LOAD", description = "The load's number, as 'tidemark loads' lists it.")
    private long id;

    @Override
    public Integer call() {
        try (Database database = open()) {
            Loads.Load load = database.call(transaction -> new Loads(transaction).get(id));
            boolean changed = database.call(transaction -> new Loads(transaction).markVoid(load));
            print(
                    () -> Json.object("load_id", id, "input", load.input(), "rows", load.rows(), "changed", changed),
                    () -> List.of(
                            changed
                                    ? "Voided load " + id + ": " + Words.count(load.rows(), "row") + " of "
                                            + load.input() + ", from "
                                            + Words.printable(load.origin().file())
                                            + ". The next run leaves it out."
                                    : "Load " + id + " is voided already."));
            return Exit.SUCCESS;
        }
    }
}
