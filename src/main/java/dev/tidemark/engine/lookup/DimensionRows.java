package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Dimension;
import dev.tidemark.row.InputRow;
import java.util.function.Consumer;

/** The rows of the cut's dimensions. */
public interface DimensionRows {
    /** Visits each row of a dimension, in arrival order and in the shape of {@link InputRow}. */
    void scan(Dimension dimension, Consumer<byte[]> visitor);
}
