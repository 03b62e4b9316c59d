package dev.tidemark.ingest.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file as characters. It is UTF-8 unless it shows itself to be UTF-16 or UTF-32, or a setting says otherwise. */
public final class TextFile {
    private static final int BUFFER = 1 << 16;
    private static final int SHOWN_BYTES = 24;
    private static final List<String> LEGACY = List.of("windows-1252", "gb18030", "windows-1256", "windows-1251");

    private final FileContent content;
    private final Charset encoding;
    private final int markLength;

    TextFile(FileContent content, @Nullable Charset declared) throws IOException {
        this.content = content;
        byte[] head = content.head(1024);
        String start = HexFormat.of().formatHex(head, 0, Math.min(head.length, 4));
        String mark = Stream.of("efbbbf", "fffe0000", "0000feff", "fffe", "feff")
                .filter(start::startsWith)
                .findFirst()
                .orElse("");
        markLength = mark.length() / 2;
        encoding = switch (mark) {
            case "efbbbf" -> UTF_8;
            case "fffe0000" -> Charset.forName("UTF-32LE");
            case "0000feff" -> Charset.forName("UTF-32BE");
            case "fffe" -> StandardCharsets.UTF_16LE;
            case "feff" -> StandardCharsets.UTF_16BE;
            default -> declared != null ? declared : unmarked(head);
        };
    }

    /**
     * Guesses the encoding of a file without a byte-order mark. In UTF-16, each ASCII character has a zero byte, always
     * at an even offset or always at an odd one. Anything else is taken as UTF-8.
     */
    private static Charset unmarked(byte[] head) {
        int[] zeros = new int[2];
        for (int i = 0; i < head.length; i++) {
            zeros[i % 2] += head[i] == 0 ? 1 : 0;
        }
        if (Math.max(zeros[0], zeros[1]) <= Math.max(head.length / 8, 4 * Math.min(zeros[0], zeros[1]))) {
            return UTF_8;
        }
        return zeros[1] > zeros[0] ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_16BE;
    }

    /** Whether a file has no byte-order mark, is all valid UTF-8, and would read differently in this encoding. */
    public static boolean looksLikeUtf8(FileContent content, Charset declared) {
        try {
            TextFile text = new TextFile(content, UTF_8);
            if (declared.equals(UTF_8) || declared.name().startsWith("UTF-") || text.markLength > 0) {
                return false;
            }
            boolean beyondAscii = false;
            char[] buffer = new char[BUFFER];
            try (Reader reader = text.open()) {
                for (int count = reader.read(buffer); count >= 0; count = reader.read(buffer)) {
                    beyondAscii = beyondAscii
                            || CharBuffer.wrap(buffer, 0, count).chars().anyMatch(c -> c > 0x7f);
                }
            }
            return beyondAscii;
        } catch (CharacterCodingException legacy) {
            return false;
        } catch (IOException failure) {
            throw FileContent.unreadable(content.name(), failure);
        }
    }

    String name() {
        return content.name();
    }

    /** A reader that fails on bytes that are not of the encoding. */
    Reader open() throws IOException {
        return Channels.newReader(Channels.newChannel(bytes()), encoding.newDecoder(), BUFFER);
    }

    private InputStream bytes() throws IOException {
        InputStream bytes = content.open();
        bytes.skipNBytes(markLength);
        return bytes;
    }

    /** The first bytes, with U+FFFD for those that are not of the encoding. */
    String sample(int length) throws IOException {
        try (InputStream bytes = bytes()) {
            return new String(bytes.readNBytes(length), encoding);
        }
    }

    /** The message for a failure of {@link #open}'s reader, or null if it has another cause. */
    @Nullable
    TidemarkException explain(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CharacterCodingException) {
                return wrongEncoding();
            }
            if (cause instanceof IOException unreadable) {
                return FileContent.unreadable(name(), unreadable);
            }
        }
        return null;
    }

    /**
     * Builds the error for bytes that are invalid in the encoding. It reads the file again to find their line, because
     * a reader decodes far ahead of the row being parsed.
     */
    TidemarkException wrongEncoding() {
        CharsetDecoder decoder = encoding.newDecoder();
        ByteBuffer in = ByteBuffer.allocate(BUFFER);
        CharBuffer out = CharBuffer.allocate(2 * BUFFER);
        long line = 1;
        try (ReadableByteChannel bytes = Channels.newChannel(bytes())) {
            for (boolean ended = false; !ended; in.compact()) {
                ended = bytes.read(in) < 0;
                boolean failed = decoder.decode(in.flip(), out.clear(), ended).isError();
                line += out.flip().chars().filter(c -> c == '\n').count();
                if (failed) {
                    return wrongEncoding(line, in);
                }
            }
        } catch (IOException failure) {
            return FileContent.unreadable(name(), failure);
        }
        return TidemarkException.input(
                name() + " holds the mark of a lost character (U+FFFD) in its header. Export it" + " again, as UTF-8.");
    }

    private TidemarkException wrongEncoding(long line, ByteBuffer in) {
        int from = in.position();
        while (from > Math.max(0, in.position() - SHOWN_BYTES) && Character.isLetter(in.get(from - 1) & 0xff)) {
            from--;
        }
        int to = in.position();
        while (to < Math.min(in.limit(), in.position() + SHOWN_BYTES) && ",;\t\"\r\n".indexOf(in.get(to)) < 0) {
            to++;
        }
        byte[] word = new byte[to - from];
        in.get(from, word);
        String readings = LEGACY.stream()
                .filter(Charset::isSupported)
                .map(name -> "\n  " + name + " reads " + Words.quote(new String(word, Charset.forName(name))))
                .filter(reading -> !reading.contains("\uFFFD"))
                .collect(joining());
        return TidemarkException.input(name() + ":" + line + ": the text is not " + encoding.name() + ". Save the file"
                + " as UTF-8, or name its encoding with --encoding, or with 'file: {encoding: ...}' in the definition."
                + readings);
    }
}
