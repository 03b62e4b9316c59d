package dev.tidemark.cli;

import dev.tidemark.app.Application;
import dev.tidemark.app.ExportQuarantine;
import dev.tidemark.model.Load;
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
        try (Application app = open()) {
            if (main().json()) {
                new ExportQuarantine(app).asRows(id, RowFormat.JSON.printer(out()));
                return Exit.SUCCESS;
            }
            Load load = new ExportQuarantine(app).asFile(id, out());
            note(
                    load.quarantined() == 0
                            ? "Load " + id + " set no rows aside."
                            : ("When the rows are mended: tidemark load " + load.input() + " FILE "
                                            + load.origin().readWith())
                                    .strip());
            return Exit.SUCCESS;
        }
    }
}
