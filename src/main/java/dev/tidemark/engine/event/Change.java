package dev.tidemark.engine.event;

import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one row of a changing stream does to the results. A new order has only {@code added}, a deletion has only
 * {@code removed}, an amendment has both, and a late row has neither.
 *
 * @param removed the contribution of the standing row that it takes out
 * @param added its own contribution, if it stands from now on
 * @param refusedBy the closed windows for which {@code rejects} lists it
 */
public record Change(
        @Nullable Contribution removed, @Nullable Contribution added, List<Span> refusedBy) {
    /** For a row that changes nothing, and for every row of a stream without changes. */
    public static final Change NONE = new Change(null, null, List.of());

    void save(RowWriter out) {
        Contribution.save(removed, out);
        Contribution.save(added, out);
        out.putInt(refusedBy.size());
        for (Span window : refusedBy) {
            out.putLong(window.start());
            out.putLong(window.end());
        }
    }

    static Change restore(RowReader in) {
        Contribution removed = Contribution.restore(in);
        Contribution added = Contribution.restore(in);
        List<Span> refusedBy = new ArrayList<>();
        for (int left = in.takeInt(); left > 0; left--) {
            refusedBy.add(new Span(in.takeLong(), in.takeLong()));
        }
        return new Change(removed, added, refusedBy);
    }
}
