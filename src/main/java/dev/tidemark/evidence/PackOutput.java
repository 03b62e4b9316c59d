package dev.tidemark.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tidemark.row.Sha256;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Streams files into a zip archive, and ends it with their manifest and its seal. */
final class PackOutput implements AutoCloseable {
    private final ZipOutputStream zip;
    private final BufferedOutputStream buffered;
    private final StringBuilder manifest = new StringBuilder();

    PackOutput(Path file) throws IOException {
        zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
        zip.setLevel(Deflater.BEST_SPEED);
        buffered = new BufferedOutputStream(zip, 1 << 16);
    }

    void add(String path, String text) throws IOException {
        add(path, sink -> sink.accept(text.getBytes(UTF_8)));
    }

    /** The content is called once with a sink, to which it passes the file's bytes in pieces. */
    void add(String path, Consumer<Consumer<byte[]>> content) throws IOException {
        MessageDigest hash = Sha256.create();
        zip.putNextEntry(new ZipEntry(path));
        try {
            content.accept(piece -> {
                hash.update(piece);
                write(piece);
            });
        } catch (UncheckedIOException failure) {
            throw requireNonNull(failure.getCause());
        }
        buffered.flush();
        zip.closeEntry();
        manifest.append(HexFormat.of().formatHex(hash.digest()) + "  " + path + "\n");
    }

    private void write(byte[] piece) {
        try {
            buffered.write(piece);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Writes the last two files, and returns the seal. */
    String seal() throws IOException {
        String listed = manifest.toString();
        String seal = Sha256.hex(listed);
        add(PackLayout.MANIFEST, listed);
        add(PackLayout.SEAL, seal + "\n");
        return seal;
    }

    @Override
    public void close() throws IOException {
        buffered.close();
    }
}
