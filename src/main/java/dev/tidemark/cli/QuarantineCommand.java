package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.ingest.QuarantineExport;
import dev.tidemark.store.Database;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Loads;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print the rows that a load set aside, with their reasons, as a file to mend and load.",
        footer = {"  tidemark quarantine 7 > mend.csv", "  tidemark load signups mend.csv"})
final class QuarantineCommand extends BaseCommand {
    @Parameters(paramLabel = "LOAD", description = "The load's number, as 'tidemark loads' lists it.")
    private long id;

    @Override
    public Integer call() {
        try (Database database = open()) {
            database.inSnapshot(this::export);
            return Exit.SUCCESS;
        }
    }

    private void export(Transaction transaction) {
        Loads.Load load = new Loads(transaction).get(id);
        if (load.isVoided()) {
            throw TidemarkException.input("Load " + id + " is voided, and its bad rows with it. Load the file anew.");
        }
        if (main().json()) {
            TextQuery.run(
                    transaction,
                    "select * from tidemark.quarantine where load_id = " + id + " order by line",
                    RowFormat.JSON.printer(out()));
        } else if (load.quarantined() == 0) {
            note("Load " + id + " set no rows aside.");
        } else {
            QuarantineExport.write(transaction, load, out());
            note(("When the rows are mended: tidemark load " + load.input() + " FILE "
                            + load.origin().readWith())
                    .strip());
        }
    }
}
