package dev.tidemark.store.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Folder work that the JDK leaves out. */
public final class Folders {
    private Folders() {}

    /** Deletes a folder and all that it holds, if it is there. Links are not followed. */
    public static void delete(Path folder) throws IOException {
        if (Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
            for (Path path : deepestFirst(folder)) {
                Files.delete(path);
            }
        }
    }

    static List<Path> deepestFirst(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.sorted(Comparator.reverseOrder()).toList();
        }
    }

    /** Replaces a file all at once, readable by the folder's owner alone. */
    static void writePrivate(Path file, String text) throws IOException {
        Path draft = Files.createTempFile(file.getParent(), "draft", "");
        Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
        Files.setOwner(draft, Files.getOwner(file.getParent()));
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
}
