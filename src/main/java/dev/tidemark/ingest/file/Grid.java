package dev.tidemark.ingest.file;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Cells in lines, before it is known which line is the header. */
interface Grid extends AutoCloseable {
    /** A line that is not empty. An empty cell is null. */
    record Line(long number, @Nullable Object[] cells) {
        /** The cells as names. */
        List<String> texts() {
            return Arrays.stream(cells)
                    .map(cell -> cell == null
                            ? ""
                            : cell.toString().replace("\uFEFF", "").strip())
                    .toList();
        }

        int filled() {
            return (int) Arrays.stream(cells).filter(Objects::nonNull).count();
        }

        /** The count of cells up to the last that is not empty. */
        int extent() {
            int extent = cells.length;
            while (extent > 0 && cells[extent - 1] == null) {
                extent--;
            }
            return extent;
        }
    }

    /** Null after the last. */
    @Nullable
    Line next();

    @Override
    void close();
}
