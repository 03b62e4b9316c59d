package dev.tidemark.cli;

import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.app.Application;
import dev.tidemark.app.RunReference;
import dev.tidemark.app.Verify;
import dev.tidemark.app.VerifyPack;
import dev.tidemark.audit.Verification;
import dev.tidemark.definition.Words;
import dev.tidemark.evidence.PackVerification;
import dev.tidemark.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Check that a run's stored inputs and results are still what they were, or that an evidence pack is true. Exits with 1 if not.",
        footer = {"  tidemark verify 12", "  tidemark verify march.zip --seal SEAL"})
final class VerifyCommand extends BaseCommand {
    @Parameters(paramLabel = "RUN", description = "A run: its id, a label, current or previous. Or the file of a pack.")
    private String reference = "";

    @Option(names = "--pipeline", paramLabel = "NAME", description = "Whose run is meant.")
    private @Nullable String pipeline;

    @Mixin
    private PackOptions pack = new PackOptions();

    @Override
    public Integer call() {
        // A label may end in .zip too, but it has no slash.
        boolean isZip = reference.toLowerCase(Locale.ROOT).endsWith(".zip");
        if (pack.hasSeal() || reference.contains("/") || (isZip && Files.exists(Path.of(reference)))) {
            return verifyPack(Path.of(reference));
        }
        try (Application app = open()) {
            Verification found = new Verify(app).verify(new RunReference(reference, pipeline));
            print(() -> json(found), () -> lines(found));
            return found.isIntact() ? Exit.SUCCESS : Exit.DIFFERENCE;
        } catch (TidemarkException failure) {
            if (isZip && failure.kind() == TidemarkException.Kind.INPUT) {
                throw TidemarkException.input(
                        "There is no file " + reference + ", and no one run with that label.", failure);
            }
            throw failure;
        }
    }

    private int verifyPack(Path file) {
        PackVerification found = VerifyPack.verify(pack.request(file));
        print(() -> pack.json(file, found), () -> pack.lines(file, found));
        return found.isIntact() ? Exit.SUCCESS : Exit.DIFFERENCE;
    }

    private static Object json(Verification found) {
        return Json.object(
                "run_id", found.run().id(),
                "pipeline", found.run().pipeline(),
                "intact", found.isIntact(),
                "is_pruned", found.run().isPruned(),
                "fingerprint", found.run().fingerprint(),
                "fingerprint_intact", found.fingerprintHolds(),
                "relations",
                        found.checks().stream()
                                .map(check -> Json.object(
                                        "relation", check.relation(),
                                        "intact", check.intact(),
                                        "recorded_rows", check.recordedRows(),
                                        "found_rows", check.foundRows()))
                                .toList());
    }

    private static List<String> lines(Verification found) {
        String run = "Run " + found.run().id() + " of " + found.run().pipeline();
        List<Verification.Check> changed =
                found.checks().stream().filter(check -> !check.intact()).toList();
        List<String> lines = new ArrayList<>();
        if (found.isIntact()) {
            lines.add(run + " is intact, with the fingerprint " + found.run().fingerprint() + ".");
        } else if (!changed.isEmpty()) {
            lines.add(run + " has been CHANGED, in "
                    + changed.stream().map(Verification.Check::relation).collect(joining(", ")) + ".");
        }
        if (!found.fingerprintHolds()) {
            lines.add(run + " has been CHANGED in the catalog: its recorded hashes do not give its fingerprint.");
        }
        List<List<@Nullable String>> rows = new ArrayList<>();
        for (Verification.Check check : found.checks()) {
            rows.add(Arrays.asList(check.relation(), Words.number(check.recordedRows()), verdict(check)));
        }
        lines.addAll(QueryResults.table(List.of("relation", "rows", "state"), rows, rows.size()));
        if (found.run().isPruned()) {
            lines.add("Its results were pruned, so only its inputs were read. 'tidemark rerun' rebuilds the results.");
        }
        if (changed.stream().anyMatch(Verification.Check::isInput)) {
            lines.add("Restore the input from a backup. Results that show its columns change with it.");
        } else if (!changed.isEmpty()) {
            lines.add("Its inputs are intact, so 'tidemark rerun " + found.run().id() + "' rebuilds the true results.");
        }
        return lines;
    }

    private static String verdict(Verification.Check check) {
        if (check.intact()) {
            return "intact";
        }
        return check.foundRows() == check.recordedRows()
                ? "CHANGED: other values"
                : "CHANGED: " + Words.count(check.foundRows(), "row") + " now";
    }
}
