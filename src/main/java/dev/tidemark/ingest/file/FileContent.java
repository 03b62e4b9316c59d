package dev.tidemark.ingest.file;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.row.Sha256;
import dev.tidemark.system.ShutdownTasks;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file's bytes, decompressed if they are gzip, which can be read more than once. To allow that, a stream such as
 * standard input is first copied to a temporary file.
 */
public final class FileContent implements AutoCloseable {
    private static final int BUFFER = 1 << 16;

    /** The temporary copies in use. A shutdown task deletes them if the process is interrupted. */
    private static final Set<Path> COPIES = ConcurrentHashMap.newKeySet();

    static {
        ShutdownTasks.addLast(() -> COPIES.forEach(copy -> copy.toFile().delete()));
    }

    private final String name;
    private final List<Path> temporary = new ArrayList<>();
    private Path path;
    private byte @Nullable [] held;
    private String stamp = "";
    private @Nullable String hash;
    private @Nullable Path prepared;

    private FileContent(String name, Path path) {
        this.name = name;
        this.path = path;
    }

    /** Opens a regular file or a named pipe. */
    public static FileContent of(String file) {
        try {
            Path path = Path.of(file);
            if (Files.isDirectory(path)) {
                throw TidemarkException.input(file + " is a folder. Name the files in it.");
            }
            if (!Files.isRegularFile(path)) {
                try (InputStream pipe = Files.newInputStream(path)) {
                    return of(file, pipe);
                }
            }
            FileContent content = new FileContent(file, path);
            content.stamp = content.stamp();
            return content;
        } catch (NoSuchFileException | java.nio.file.InvalidPathException missing) {
            throw TidemarkException.input("There is no file " + Words.printable(file) + ".", missing);
        } catch (IOException failure) {
            throw unreadable(file, failure);
        }
    }

    /** All that a stream gives. The name is for messages; one that ends in .json or .jsonl also says the format. */
    public static FileContent of(String name, InputStream stream) {
        FileContent content = new FileContent(name, Path.of(""));
        content.spool(stream);
        return content;
    }

    /** Plain text that is in memory already. */
    public static FileContent of(String name, byte[] text) {
        FileContent content = new FileContent(name, Path.of(""));
        content.held = text;
        return content;
    }

    private void spool(InputStream stream) {
        try {
            Path copy = newTemporaryFile();
            try (OutputStream out = Files.newOutputStream(copy)) {
                stream.transferTo(out);
            }
            path = copy;
            stamp = stamp();
        } catch (IOException failure) {
            close();
            throw TidemarkException.system(
                    "Cannot copy " + name + " to " + System.getProperty("java.io.tmpdir") + ": " + failure.getMessage()
                            + ". Make room there, or name another folder in JAVA_OPTS=-Djava.io.tmpdir=FOLDER.",
                    failure);
        }
    }

    /** An empty file, which is deleted when this content is closed. */
    Path newTemporaryFile() throws IOException {
        Path copy = Files.createTempFile("tidemark-", ".load");
        temporary.add(copy);
        COPIES.add(copy);
        return copy;
    }

    /** Work that makes the file ready for its format's reader. */
    interface Preparation {
        Path run() throws IOException;
    }

    /** The file that a preparation gives. It is made only once, however often the content is read. */
    Path prepared(Preparation preparation) throws IOException {
        if (prepared == null) {
            prepared = preparation.run();
        }
        return prepared;
    }

    public String name() {
        return name;
    }

    InputStream open() throws IOException {
        if (held != null) {
            return new ByteArrayInputStream(held);
        }
        PushbackInputStream bytes = new PushbackInputStream(Files.newInputStream(path), 2);
        byte[] magic = bytes.readNBytes(2);
        bytes.unread(magic);
        if (!Arrays.equals(magic, new byte[] {0x1f, (byte) 0x8b})) {
            return bytes;
        }
        try {
            return GzipCompressorInputStream.builder()
                    .setInputStream(new BufferedInputStream(bytes, BUFFER))
                    .setDecompressConcatenated(true)
                    .get();
        } catch (IOException damaged) {
            bytes.close();
            throw damaged;
        }
    }

    byte[] head(int length) throws IOException {
        try (InputStream bytes = open()) {
            return bytes.readNBytes(length);
        }
    }

    /** The decompressed bytes as a file, for xlsx and Parquet, which need random access. */
    Path file() throws IOException {
        try (InputStream bytes = open()) {
            if (held != null || bytes instanceof GzipCompressorInputStream) {
                spool(bytes);
            }
        }
        return path;
    }

    /** SHA-256 of the unpacked bytes. */
    public String hash() {
        if (hash == null) {
            MessageDigest digest = Sha256.create();
            byte[] buffer = new byte[BUFFER];
            try (InputStream bytes = open()) {
                for (int count = bytes.read(buffer); count >= 0; count = bytes.read(buffer)) {
                    digest.update(buffer, 0, count);
                }
            } catch (IOException failure) {
                throw unreadable(name, failure);
            }
            hash = HexFormat.of().formatHex(digest.digest());
        }
        return hash;
    }

    /** Refuses a file that is still being written, whose hash would not be that of the rows that were read. */
    public void requireUnchanged() {
        try {
            if (held == null && !stamp.equals(stamp())) {
                throw TidemarkException.input(name + " changed while it was being read. Load it when it is complete.");
            }
        } catch (IOException failure) {
            throw unreadable(name, failure);
        }
    }

    private String stamp() throws IOException {
        BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
        return file.size() + " " + file.lastModifiedTime();
    }

    static TidemarkException unreadable(String name, IOException failure) {
        String reason = failure instanceof AccessDeniedException
                ? "permission is denied"
                : failure instanceof java.io.EOFException ? "it ends too early" : String.valueOf(failure.getMessage());
        return TidemarkException.input(
                "Cannot read " + name + ": " + reason.replaceFirst("\\.$", "")
                        + ". Check that the file is whole, and that you may read it.",
                failure);
    }

    @Override
    public void close() {
        temporary.forEach(copy -> copy.toFile().delete());
        temporary.forEach(COPIES::remove);
    }
}
