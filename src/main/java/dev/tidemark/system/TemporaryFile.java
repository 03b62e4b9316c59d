package dev.tidemark.system;

import dev.tidemark.TidemarkException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** Room on disk in {@code java.io.tmpdir}. */
public final class TemporaryFile {
    private TemporaryFile() {}

    /** A file that has no name, so that it goes when it is closed, or when the process is killed. */
    public static FileChannel open() throws IOException {
        return FileChannel.open(
                Files.createTempFile("tidemark-", ".tmp"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    /** The failure to hold something in one. */
    public static TidemarkException failed(String what, IOException failure) {
        return TidemarkException.system(
                "Cannot hold " + what + " in " + System.getProperty("java.io.tmpdir") + ": " + failure.getMessage()
                        + ". Make room there, or name another folder in JAVA_OPTS=-Djava.io.tmpdir=FOLDER.",
                failure);
    }
}
