package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.json.Json;
import dev.tidemark.store.Database;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Inserts;
import dev.tidemark.store.catalog.Loads;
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

    private record Voided(Loads.Load load, boolean changed) {}

    @Override
    public Integer call() {
        Function<Transaction, Loads.Load> meant = meant();
        try (Database database = open()) {
            Voided voided = database.call(transaction -> {
                Loads.Load load = meant.apply(transaction);
                return new Voided(load, new Loads(transaction).markVoid(load));
            });
            Loads.Load load = voided.load();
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

    private Function<Transaction, Loads.Load> meant() {
        Long load = id;
        if (load != null && inserts == null && input == null) {
            return transaction -> new Loads(transaction).get(load);
        }
        Matcher range = RANGE.matcher(Objects.toString(inserts, ""));
        if (load != null || !range.matches()) {
            throw TidemarkException.input(
                    "Name one LOAD by its number, or statements with --insert, as in --insert 12 or"
                            + " --insert 12-40. See 'tidemark void --help'.");
        }
        long first = Long.parseLong(range.group(1));
        long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
        return transaction -> Inserts.asLoad(transaction, first, last, input);
    }
}
