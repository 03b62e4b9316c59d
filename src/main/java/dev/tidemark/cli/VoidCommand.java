package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.VoidRows;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.model.Load;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Leave a load, or rows that were inserted, out of later runs. The rows stay stored, so earlier runs still reproduce.",
        footer = {"  tidemark void 7", "  tidemark void --insert 120-135 --input signups"})
final class VoidCommand extends BaseCommand {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");

    @Parameters(paramLabel = "LOAD", arity = "0..1", description = "The load's number, as 'tidemark loads' lists it.")
    private @Nullable Long id;

    @Option(
            names = "--insert",
            paramLabel = "N[-M]",
            description =
                    "Instead of a load: a producer's statement, or a range, as 'tidemark loads --inserts' lists them.")
    private @Nullable String inserts;

    @Option(names = "--input", paramLabel = "NAME", description = "With --insert: only the statements on this input.")
    private @Nullable String input;

    @Override
    public Integer call() {
        Function<VoidRows, VoidRows.Voided> meant = meant();
        try (Application app = open()) {
            VoidRows.Voided voided = meant.apply(new VoidRows(app));
            Load load = voided.load();
            print(
                    () -> Json.object(
                            "load_id",
                            load.id(),
                            "input",
                            load.input(),
                            "rows",
                            load.rows(),
                            "changed",
                            voided.changed()),
                    () -> List.of(
                            voided.changed()
                                    ? "Voided load " + load.id() + ": " + Words.count(load.rows(), "row") + " of "
                                            + load.input() + ", from "
                                            + Words.printable(load.origin().file())
                                            + ". The next run leaves it out."
                                    : "Load " + load.id() + (inserts == null ? "" : ", which holds those rows,")
                                            + " is voided already."));
            return Exit.SUCCESS;
        }
    }

    private Function<VoidRows, VoidRows.Voided> meant() {
        Long load = id;
        if (load != null && inserts == null && input == null) {
            return rows -> rows.load(load);
        }
        Matcher range = RANGE.matcher(Objects.toString(inserts, ""));
        if (load != null || !range.matches()) {
            throw TidemarkException.input(
                    "Name one LOAD by its number, or statements with --insert, as in --insert 12 or"
                            + " --insert 12-40. See 'tidemark void --help'.");
        }
        long first = Long.parseLong(range.group(1));
        long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
        return rows -> rows.inserts(first, last, input);
    }
}
