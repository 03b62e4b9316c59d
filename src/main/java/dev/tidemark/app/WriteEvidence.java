package dev.tidemark.app;

import static java.util.Objects.requireNonNull;

import dev.tidemark.evidence.PackContents;
import dev.tidemark.evidence.PackWriter;
import dev.tidemark.model.Run;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes an evidence pack, from one snapshot of the database. */
public final class WriteEvidence {
    private final Application app;

    public WriteEvidence(Application app) {
        this.app = app;
    }

    /**
     * Packs the runs that one or two references name. Without a pipeline, a reference stands for the run of each
     * pipeline that it fits, and two are compared in each pipeline that both fit.
     */
    public PackWriter.Written write(
            RunReference first, @Nullable RunReference second, Path file, Function<PackContents, List<String>> summary)
            throws IOException {
        try {
            return app.database.read(transaction -> {
                PackWriter writer = new PackWriter(transaction);
                if (second == null) {
                    first.resolveAll(transaction).forEach(writer::add);
                } else {
                    compare(writer, first.resolveAll(transaction), second.resolveAll(transaction));
                }
                return write(writer, file, summary);
            });
        } catch (UncheckedIOException failure) {
            throw requireNonNull(failure.getCause());
        }
    }

    private static void compare(PackWriter writer, List<Run> older, List<Run> newer) {
        Map<String, Run> byPipeline = newer.stream().collect(Collectors.toMap(Run::pipeline, run -> run));
        List<Run> paired = older.stream()
                .filter(run -> byPipeline.containsKey(run.pipeline()))
                .toList();
        if (paired.isEmpty()) {
            older.get(0).requireSamePipeline(newer.get(0));
        }
        paired.forEach(run -> writer.compare(run, requireNonNull(byPipeline.get(run.pipeline()))));
    }

    private static PackWriter.Written write(
            PackWriter writer, Path file, Function<PackContents, List<String>> summary) {
        try {
            return writer.write(file, summary);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
