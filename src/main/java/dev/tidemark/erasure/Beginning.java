package dev.tidemark.erasure;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.model.Load;
import dev.tidemark.model.Run;
import dev.tidemark.model.UserFunctions;
import dev.tidemark.run.Rebuilder;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Erasures;
import dev.tidemark.store.catalog.Loads;
import dev.tidemark.store.erasure.CatalogErasure;
import dev.tidemark.store.erasure.PersonalInput;
import dev.tidemark.store.erasure.QuarantineErasure;
import dev.tidemark.store.erasure.RowSelection;
import dev.tidemark.store.expression.UserFunctionReader;
import dev.tidemark.store.input.InputTables;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The first transaction of an erasure. It refuses what cannot be done, and records the rest as pending. */
final class Beginning {
    private static final int RUNS_NAMED = 10;

    private final Transaction transaction;
    private final String traceId;
    private final @Nullable String reason;
    private final Consumer<String> warnings;
    private final Erasures erasures;

    Beginning(Transaction transaction, String traceId, @Nullable String reason, Consumer<String> warnings) {
        this.transaction = transaction;
        this.traceId = traceId;
        this.reason = reason;
        this.warnings = warnings;
        erasures = new Erasures(transaction);
        InputTables.restoreGuards(transaction);
    }

    int of(SubjectErasure subjects) {
        return checked(subjects.begin(transaction, traceId, reason));
    }

    int of(ErasureRequest.OlderThan request) {
        List<PersonalInput> personal = PersonalInput.all(transaction).stream()
                .filter(stored -> !stored.personal().emptied().isEmpty())
                .toList();
        List<String> names = personal.stream().map(PersonalInput::name).toList();
        if (names.isEmpty()) {
            throw TidemarkException.input(
                    "No stream or dimension has personal columns. Declare them, as in 'personal: {columns: [email]}', and apply the definition.");
        }
        request.inputs().stream()
                .filter(name -> !names.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw TidemarkException.input("No stream or dimension with personal columns is called "
                            + Words.quote(name) + ". " + Words.suggest(name, names));
                });
        List<String> chosen = request.inputs().isEmpty() ? names : request.inputs();
        int id = erasures.addOfAge(traceId, reason, request.age());
        Instant time = requireNonNull(erasures.get(id).olderThan());
        personal.stream()
                .filter(stored -> chosen.contains(stored.name()))
                .forEach(stored -> new RowSelection(transaction, id).olderThan(stored, time));
        erasures.countQuarantined(id, new QuarantineErasure(transaction, id).emptyOlder(chosen, time));
        return checked(id);
    }

    int of(ErasureRequest.OfLoad request) {
        Load load = new Loads(transaction).get(request.id());
        if (!load.isVoided()) {
            throw TidemarkException.input(
                    "Load " + load.id() + " is not voided. First leave it out with 'tidemark void " + load.id()
                            + "', run, and prune the runs that have it.");
        }
        int id = erasures.addOfLoad(traceId, reason, load.id());
        PersonalInput.all(transaction).stream()
                .filter(stored -> stored.name().equals(load.input()))
                .forEach(stored -> new RowSelection(transaction, id).ofLoad(stored, load.id()));
        List<Integer> holders =
                Reach.of(transaction, id).kept().keySet().stream().map(Run::id).toList();
        if (!holders.isEmpty()) {
            throw TidemarkException.input("Load " + load.id() + " is still in the kept "
                    + (holders.size() == 1 ? "run " : "runs ")
                    + holders.stream().limit(RUNS_NAMED).map(String::valueOf).collect(joining(", "))
                    + (holders.size() > RUNS_NAMED ? " and others" : "")
                    + ". Run again, and prune those. A run that is current, labelled or closed cannot be pruned.");
        }
        if (load.origin().format().equals("capture")) {
            warnings.accept("load " + load.id() + " was a capture, so the next capture of " + load.input()
                    + " stores again whatever its source still has.");
        }
        erasures.countQuarantined(id, new QuarantineErasure(transaction, id).emptyLoad(load.id()));
        new CatalogErasure(transaction, id).forgetQuarantinedHashes();
        return id;
    }

    private int checked(int id) {
        Reach reach = Reach.of(transaction, id);
        Map<Integer, UserFunctions> functions = new HashMap<>();
        reach.toReplay()
                .forEach((run, version) -> Rebuilder.requireSameFunctions(
                        run,
                        functions.computeIfAbsent(
                                version.id(), first -> UserFunctionReader.find(transaction, version.pipeline()))));
        reach.risks().forEach(warnings);
        PersonalInput.all(transaction).stream()
                .filter(stored -> reach.rows().containsKey(stored.name())
                        && !stored.otherRetired().isEmpty())
                .forEach(stored -> warnings.accept(stored.name() + " keeps the values of its retired "
                        + (stored.otherRetired().size() == 1 ? "column " : "columns ")
                        + String.join(", ", stored.otherRetired())
                        + ". To erase such a column, declare it again, and list it under 'personal'."));
        new CatalogErasure(transaction, id).forgetQuarantinedHashes();
        return id;
    }
}
