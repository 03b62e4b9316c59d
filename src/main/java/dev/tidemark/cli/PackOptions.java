package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Micros;
import dev.tidemark.evidence.PackIndex;
import dev.tidemark.evidence.PackVerification;
import dev.tidemark.json.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code verify} that are for an evidence pack, and what it then prints. */
final class PackOptions {
    @Option(
            names = "--seal",
            paramLabel = "HASH",
            description = "For a pack: the seal that was kept elsewhere, which it must have.")
    private @Nullable String seal;

    @Option(
            names = "--max-gb",
            paramLabel = "N",
            description = "For a pack: the most that it may unpack to (default: 20).")
    private int maxGigabytes = 20;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description = "For a pack: the longest that its replay may take (default: 1h).")
    private String timeout = "1h";

    boolean hasSeal() {
        return seal != null;
    }

    PackVerification.Request request(Path file) {
        if (!Files.isRegularFile(file)) {
            throw TidemarkException.input("There is no file " + file + ".");
        }
        if (seal != null && !seal.matches("\\p{XDigit}{64}")) {
            throw TidemarkException.input("--seal takes the 64 hexadecimal digits that 'tidemark evidence' printed.");
        }
        long micros = Micros.parseDuration(timeout).orElse(0L);
        if (micros <= 0 || maxGigabytes <= 0) {
            throw TidemarkException.input("--timeout takes a duration such as 30m, and --max-gb a number above 0.");
        }
        return new PackVerification.Request(
                file, seal, (long) maxGigabytes << 30, Duration.of(micros, ChronoUnit.MICROS));
    }

    Object json(Path file, PackVerification found) {
        return Json.object(
                "file",
                file.toString(),
                "intact",
                found.isIntact(),
                "seal",
                found.seal(),
                "seal_compared",
                hasSeal(),
                "runs",
                found.index() == null ? List.of() : PackText.runs(found.index()),
                "functions",
                found.index() == null ? List.of() : found.index().functions(),
                "differences",
                found.differences());
    }

    List<String> lines(Path file, PackVerification found) {
        List<String> lines = new ArrayList<>();
        PackIndex index = found.index();
        if (index == null || !found.isIntact()) {
            lines.add(file + " FAILED to verify.");
            found.differences().forEach(difference -> lines.add("  " + difference));
            return lines;
        }
        lines.add(file + " is intact. A replay of its inputs gives " + PackText.contents(index) + ".");
        lines.add("Its seal is " + found.seal() + (hasSeal() ? " as given." : ""));
        if (!hasSeal()) {
            lines.add("Compare that with the seal that was kept elsewhere, or pass --seal.");
            lines.add("Only that shows that this is the original pack, with its own summary.txt and ledger.csv.");
        }
        if (!index.functions().isEmpty()) {
            lines.add("The replay ran the pack's own SQL, in functions/. Its results are only as good as that code.");
        }
        return lines;
    }
}
