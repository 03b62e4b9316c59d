package dev.tidemark.cli;

import static java.util.Objects.requireNonNull;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.Erase;
import dev.tidemark.definition.Micros;
import dev.tidemark.erasure.Eraser;
import dev.tidemark.erasure.ErasureRequest;
import dev.tidemark.erasure.SubjectList;
import dev.tidemark.json.Json;
import dev.tidemark.model.Erasure;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Erase people, old personal values or a voided load from every table, and rebuild the kept runs. This cannot be undone.",
        footer = {
            "  tidemark erase user_id=u7 --reason 'request 114'",
            "  tidemark erase --older-than 90d --dry-run",
            "  tidemark erase --load 12"
        })
final class EraseCommand extends BaseCommand {
    @Parameters(
            paramLabel = "COLUMN=VALUE",
            description = "A subject, in every stream and dimension whose subject is that column.")
    private List<String> subjects = new ArrayList<>();

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "A CSV file of subjects, under the column's name; - is standard input.")
    private @Nullable String file;

    @Option(
            names = "--older-than",
            paramLabel = "DURATION",
            description = "Instead of subjects: empty the personal columns of older rows.")
    private @Nullable String olderThan;

    @Option(
            names = "--input",
            paramLabel = "NAME",
            description = "With --older-than: only this stream or dimension. It may be repeated.")
    private List<String> inputs = new ArrayList<>();

    @Option(
            names = "--load",
            paramLabel = "LOAD",
            description = "Instead of subjects: delete the rows of a voided load that no kept run holds.")
    private @Nullable Long load;

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for tidemark.erasures.")
    private @Nullable String reason;

    @Option(names = "--dry-run", description = "Say what would be touched, and change nothing.")
    private boolean dryRun;

    @Option(names = "--cancel", description = "Give up an interrupted erasure, if it has not changed the inputs yet.")
    private boolean cancel;

    @Mixin
    private ThreadsOption threads = new ThreadsOption();

    @Override
    public Integer call() {
        ErasureRequest request = request();
        try (Application app = open()) {
            Erase erase = new Erase(app, threads.resources(), progress());
            if (cancel) {
                int id = erase.cancel();
                print(
                        () -> Json.object("erasure_id", id, "status", "cancelled"),
                        () -> List.of("Cancelled erasure " + id + ". The inputs and runs still have its values."));
            } else if (dryRun) {
                Eraser.Preview preview = erase.preview(requireNonNull(request), reason, this::warn);
                print(() -> ErasureSummary.json(preview), () -> ErasureSummary.lines(preview));
            } else {
                Erasure done = request == null
                        ? erase.finish().orElseThrow(EraseCommand::misused)
                        : erase.erase(request, reason, this::warn);
                print(() -> ErasureSummary.json(done), () -> ErasureSummary.lines(done));
            }
            return Exit.SUCCESS;
        }
    }

    /** Null if the command is about an interrupted erasure. */
    private @Nullable ErasureRequest request() {
        boolean hasSubjects = !subjects.isEmpty() || file != null;
        long kinds = Stream.of(hasSubjects, olderThan != null, load != null, cancel)
                .filter(given -> given)
                .count();
        if (kinds > 1 || (dryRun && (cancel || kinds == 0))) {
            throw misused();
        }
        if (!inputs.isEmpty() && olderThan == null) {
            throw TidemarkException.input(
                    "--input goes only with --older-than. A subject is erased from every input that has it.");
        }
        if (olderThan != null) {
            return new ErasureRequest.OlderThan(
                    Micros.parseDuration(olderThan).stream()
                            .filter(age -> age >= 0)
                            .findFirst()
                            .orElseThrow(
                                    () -> TidemarkException.input("--older-than takes a duration such as 12h or 90d.")),
                    inputs);
        }
        if (load != null) {
            return new ErasureRequest.OfLoad(load);
        }
        return hasSubjects ? named() : null;
    }

    private ErasureRequest named() {
        SubjectList list = new SubjectList();
        subjects.forEach(list::add);
        if (file != null) {
            try (InputStream in = file.equals("-") ? main().terminal().in() : new FileInputStream(file)) {
                list.addAll(file, in);
            } catch (IOException failure) {
                throw TidemarkException.input("Cannot read " + failure.getMessage() + ".", failure);
            }
        }
        return list.request();
    }

    private static TidemarkException misused() {
        return TidemarkException.input(
                "Say what to erase, in one way: subjects such as user_id=u7, --older-than or --load. See 'tidemark erase --help'.");
    }
}
