package dev.tidemark.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the rows of a query one by one, as text. */
public interface RowReceiver {
    void begin(List<Heading> headings);

    void row(List<@Nullable String> values);

    void end();

    /** A statement that gives no rows ended. */
    default void changed(long rows) {}
}
