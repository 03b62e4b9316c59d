package dev.tidemark.store.input;

import dev.tidemark.definition.Input;
import java.util.function.UnaryOperator;

/** Shows stored rows as a pending erasure will leave them, so that runs can be rebuilt before any input changes. */
public interface Redaction {
    Redaction NONE = input -> row -> row;

    /**
     * The change to an input's rows, which are in the format of {@link InputRow}. It returns most as they are, and is
     * for one thread.
     */
    UnaryOperator<byte[]> of(Input input);
}
