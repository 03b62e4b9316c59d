package dev.tidemark.store.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.definition.Words;
import dev.tidemark.row.RowWriter;
import java.util.stream.Stream;

/** The constants of an enum as users read them, encoded once. */
final class EncodedNames<E extends Enum<E>> {
    private final byte[][] encoded;

    EncodedNames(Class<E> type) {
        encoded = Stream.of(type.getEnumConstants())
                .map(constant -> Words.of(constant).getBytes(UTF_8))
                .toArray(byte[][]::new);
    }

    void write(E constant, RowWriter out) {
        out.writeBytes(encoded[constant.ordinal()]);
    }
}
