package dev.tidemark.ingest.file;

import dev.tidemark.ingest.value.Dialect;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A source's rows, read once. Its methods throw {@link dev.tidemark.TidemarkException} if it cannot be read. */
public interface Rows extends AutoCloseable {
    /** Null after the last. */
    @Nullable
    Row next();

    /** The column names that all rows share. Empty for JSON, where each row has its own. */
    List<String> names();

    Dialect dialect();

    /** False if the names were made up, because the source has none. */
    default boolean hasHeader() {
        return true;
    }

    /** The sheet that is being read, in a workbook. */
    default @Nullable String sheet() {
        return null;
    }

    /** Warnings about what was read so far, such as title lines that were skipped. */
    default List<String> warnings() {
        return List.of();
    }

    @Override
    void close();
}
