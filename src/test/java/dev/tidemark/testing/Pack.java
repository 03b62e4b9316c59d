package dev.tidemark.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.evidence.PackVerification;
import dev.tidemark.row.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** The files of an evidence pack, for a test to read, alter and zip again. */
public record Pack(Map<String, byte[]> files) {
    public static Pack read(Path file) throws IOException {
        Map<String, byte[]> files = new LinkedHashMap<>();
        try (ZipFile zip = new ZipFile(file.toFile())) {
            for (ZipEntry entry : zip.stream().toList()) {
                files.put(entry.getName(), zip.getInputStream(entry).readAllBytes());
            }
        }
        return new Pack(files);
    }

    /** Verifies a pack in a database of the tests' server, which is quicker to make than a server. */
    public static PackVerification verify(Path file) {
        return verify(file, Duration.ofMinutes(10));
    }

    public static PackVerification verify(Path file, Duration patience) {
        try (Workbench empty = new Workbench()) {
            return PackVerification.of(
                    new PackVerification.Request(file, null, 1 << 30, patience), () -> Workbench.open(empty.url()));
        }
    }

    public String text(String path) {
        return new String(files.get(path), UTF_8);
    }

    /** With another content for a file, or without the file if that is null. */
    public Pack with(String path, byte[] content) {
        Map<String, byte[]> changed = new LinkedHashMap<>(files);
        changed.compute(path, (key, was) -> content);
        return new Pack(changed);
    }

    public Pack with(String path, String content) {
        return with(path, content.getBytes(UTF_8));
    }

    public Pack replacing(String path, String was, String now) {
        assertThat(text(path)).contains(was);
        return with(path, text(path).replace(was, now));
    }

    /** With a new manifest and seal, as a forger would leave it. */
    public Pack resealed() {
        String manifest = files.entrySet().stream()
                .filter(file -> !List.of("manifest.sha256", "seal.txt").contains(file.getKey()))
                .map(file ->
                        HexFormat.of().formatHex(Sha256.create().digest(file.getValue())) + "  " + file.getKey() + "\n")
                .collect(joining());
        return with("manifest.sha256", manifest).with("seal.txt", Sha256.hex(manifest) + "\n");
    }

    public Path write(Path file) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(file))) {
            for (Map.Entry<String, byte[]> each : files.entrySet()) {
                zip.putNextEntry(new ZipEntry(each.getKey()));
                zip.write(each.getValue());
            }
        }
        return file;
    }
}
