package dev.tidemark.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the rows of a query one by one, as text. */
public interface RowReceiver {
    void begin(List<Heading> headings);

    void row(List<@Nullable String> values);

    void end();

    /** Called for a statement that returns no rows, such as an UPDATE, with the number of rows that it changed. */
    default void changed(long rows) {}
}
