package dev.tidemark.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares the lines that a replay writes with those of a pack's file, and describes the first that differs. */
final class TableComparison implements Consumer<byte[]> {
    private static final int SHOWN_BYTES = 300;

    private final String path;
    private final InputStream packed;
    private long row;
    private @Nullable String difference;

    TableComparison(String path, InputStream packed) {
        this.path = path;
        this.packed = packed;
    }

    @Override
    public void accept(byte[] replayed) {
        if (difference == null) {
            byte[] found = read(replayed.length);
            if (!Arrays.equals(found, replayed)) {
                differs(found, replayed);
            }
            row++;
        }
    }

    /** Call it after the last line. */
    Optional<String> difference() {
        byte[] surplus = read(1);
        if (difference == null && surplus.length > 0) {
            differs(surplus, new byte[0]);
        }
        return Optional.ofNullable(difference);
    }

    private void differs(byte[] found, byte[] replayed) {
        difference = path + " differs from the replay in " + (row == 0 ? "its header" : "row " + Words.number(row))
                + ". The pack has " + shown(text(found) + text(read(SHOWN_BYTES))) + ", and the replay gives "
                + shown(text(replayed)) + ".";
    }

    private static String text(byte[] bytes) {
        return new String(bytes, 0, Math.min(bytes.length, SHOWN_BYTES), UTF_8);
    }

    private static String shown(String text) {
        return text.lines()
                .findFirst()
                .map(line -> "'" + Words.printable(line) + "'")
                .orElse("no such row");
    }

    private byte[] read(int bytes) {
        try {
            return packed.readNBytes(bytes);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
