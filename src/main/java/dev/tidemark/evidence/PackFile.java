package dev.tidemark.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import dev.tidemark.row.Sha256;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** A pack from outside. Its files are read where they are and never extracted, so no name in it leads anywhere. */
final class PackFile implements AutoCloseable {
    private static final int MAX_FILES = 10_000;
    private static final int MAX_TEXT_BYTES = 4 << 20;
    private static final Pattern PATH = Pattern.compile("(\\w[\\w-]*/){0,3}(\\w[\\w.-]*)?");
    private static final Pattern LINE = Pattern.compile("([0-9a-f]{64})  (.+)");

    private final ZipFile zip;
    private final SortedMap<String, ZipEntry> files = new TreeMap<>();

    /** Refuses a file that is no pack, or that is beyond a limit, without reading what it holds. */
    PackFile(Path file, long maxBytes) throws IOException {
        try {
            zip = new ZipFile(file.toFile());
        } catch (ZipException malformed) {
            throw TidemarkException.input(
                    file + " is not a zip archive, or not a whole one (" + malformed.getMessage() + ").", malformed);
        }
        Optional<String> refusal = list(maxBytes);
        if (refusal.isPresent()) {
            zip.close();
            throw TidemarkException.input(file + " " + refusal.get());
        }
    }

    private Optional<String> list(long maxBytes) {
        if (zip.size() > MAX_FILES) {
            return Optional.of("has more than " + Words.count(MAX_FILES, "file") + ", the limit for a pack.");
        }
        long room = maxBytes;
        for (ZipEntry entry : zip.stream().toList()) {
            if (!PATH.matcher(entry.getName()).matches()) {
                return Optional.of("has a file with a name that no pack has: " + Words.quote(entry.getName()) + ".");
            }
            if (entry.getSize() < 0 || entry.getSize() > room) {
                return Optional.of("unpacks to more than " + Words.number(maxBytes >> 30)
                        + " GB. If you trust it, raise --max-gb.");
            }
            if (entry.getSize() > MAX_TEXT_BYTES
                    && !entry.getName().endsWith(".csv")
                    && !entry.getName().equals(PackLayout.SUMMARY)) {
                return Optional.of(
                        "has over 4 MB in " + entry.getName() + ", the limit for a file that is not a table.");
            }
            room -= entry.getSize();
            if (!(entry.isDirectory() && entry.getSize() == 0) && files.put(entry.getName(), entry) != null) {
                return Optional.of("has two files with the name " + entry.getName() + ".");
            }
        }
        return has(PackIndex.PATH) || has(PackLayout.MANIFEST)
                ? Optional.empty()
                : Optional.of("is not an evidence pack: it has no " + PackLayout.MANIFEST + " at its top.");
    }

    Set<String> paths() {
        return files.keySet();
    }

    boolean has(String path) {
        return files.containsKey(path);
    }

    /** The seal that the manifest has now; empty if there is no manifest to read. */
    Optional<String> seal() throws IOException {
        return has(PackLayout.MANIFEST) ? hash(PackLayout.MANIFEST) : Optional.empty();
    }

    /** Says what disagrees with the manifest, or the manifest with the seal. */
    List<String> damage() throws IOException {
        Optional<String> seal = seal();
        if (seal.isEmpty()) {
            return List.of(PackLayout.MANIFEST + " is missing, or cannot be unpacked.");
        }
        List<String> found = new ArrayList<>();
        if (!has(PackLayout.SEAL) || !hash(PackLayout.SEAL).equals(Optional.of(Sha256.hex(seal.get() + "\n")))) {
            found.add(PackLayout.MANIFEST + " does not have the hash that is in " + PackLayout.SEAL + ".");
        }
        Set<String> unlisted = new TreeSet<>(paths());
        unlisted.removeAll(Set.of(PackLayout.MANIFEST, PackLayout.SEAL));
        for (String line : text(PackLayout.MANIFEST).lines().limit(MAX_FILES).toList()) {
            Matcher listed = LINE.matcher(line);
            if (!listed.matches()) {
                found.add(PackLayout.MANIFEST + " has a malformed line: " + Words.quote(line) + ".");
            } else if (!unlisted.remove(listed.group(2))) {
                found.add(Words.printable(listed.group(2)) + " is in the manifest, but not in the pack.");
            } else if (!hash(listed.group(2)).equals(Optional.of(listed.group(1)))) {
                found.add(listed.group(2) + " does not have the hash that is in the manifest.");
            }
        }
        unlisted.forEach(path -> found.add(path + " is in the pack, but not in the manifest."));
        return found;
    }

    /** Empty if the file cannot be unpacked, or has another size than it declares. No more than that size is read. */
    private Optional<String> hash(String path) throws IOException {
        MessageDigest hash = Sha256.create();
        try (InputStream in = new DigestInputStream(open(path), hash)) {
            byte[] buffer = new byte[1 << 16];
            for (long left = entry(path).getSize(); left > 0; left -= buffer.length) {
                int wanted = (int) Math.min(left, buffer.length);
                if (in.readNBytes(buffer, 0, wanted) < wanted) {
                    return Optional.empty();
                }
            }
            return in.read() < 0 ? Optional.of(HexFormat.of().formatHex(hash.digest())) : Optional.empty();
        } catch (ZipException | EOFException damaged) {
            return Optional.empty();
        }
    }

    InputStream open(String path) throws IOException {
        return new BufferedInputStream(zip.getInputStream(entry(path)), 1 << 16);
    }

    String text(String path) throws IOException {
        try (InputStream in = open(path)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private ZipEntry entry(String path) {
        ZipEntry entry = files.get(path);
        if (entry == null) {
            throw TidemarkException.input("The pack lacks " + path + ".");
        }
        return entry;
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
