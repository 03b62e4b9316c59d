package dev.tidemark.cli;

import dev.tidemark.TidemarkException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** A file that appears whole or not at all. */
final class OutputFile {
    interface Writer<T> {
        T write(Path partial) throws IOException;
    }

    private OutputFile() {}

    /** Has a writer fill a file beside the target, which then takes the target's place. */
    static <T> T write(Path file, Writer<T> writer) {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw TidemarkException.input(file + " is not a plain file. Name one.");
        }
        Path partial = file.resolveSibling("." + UUID.randomUUID() + ".partial");
        partial.toFile().deleteOnExit();
        try {
            try {
                T written = writer.write(partial);
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
                return written;
            } finally {
                Files.deleteIfExists(partial);
            }
        } catch (NoSuchFileException | AccessDeniedException refused) {
            throw TidemarkException.input(
                    "Cannot write " + file + ". Check that its folder exists, and that you may write there.", refused);
        } catch (IOException failure) {
            throw TidemarkException.system(
                    "Cannot write " + file + " (" + failure.getMessage() + "). Check that the disk has room.", failure);
        }
    }
}
