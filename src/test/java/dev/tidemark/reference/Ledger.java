package dev.tidemark.reference;

import dev.tidemark.reference.Tables.Bounds;
import dev.tidemark.reference.Tables.Publication;
import java.util.List;

/** What windows of every shape share: when they are published and closed, and how revisions are numbered. */
record Ledger(Scenario s, Watermarks watermarks, Tables out) {
    boolean isPublished(Bounds window, Long watermark) {
        return watermark != null && window.end() <= watermark;
    }

    boolean isClosed(Bounds window, Long watermark) {
        return watermark != null && s.allowed != null && window.end() + s.allowed <= watermark;
    }

    boolean isPassedAt(Bounds window, int i) {
        return !isPublished(window, watermarks.before(i)) && isPublished(window, watermarks.after(i));
    }

    /** Adds a window's next revision: a retraction, where there are no rows. */
    void publish(int i, String trigger, Bounds window, List<Object> group, List<Step> rows) {
        Publication last = last(window, group);
        Long watermark = switch (trigger) {
            case "watermark" -> watermarks.after(i);
            case "late_event" -> watermarks.before(i);
            default -> null;
        };
        out.publications()
                .add(new Publication(
                        i,
                        window,
                        group,
                        last == null ? 0 : last.revision() + 1,
                        rows.isEmpty() ? null : Measures.of(s, rows, window),
                        last == null ? null : last.values(),
                        trigger,
                        watermark,
                        trigger.equals("late_event") ? (Long) (long) i : null));
    }

    /** Says how a window stands once the rows have run out. */
    void conclude(Bounds window, List<Object> group, List<Step> rows) {
        if (s.finish && last(window, group) == null) {
            publish(s.events.size(), "end_of_input", window, group, rows);
        }
        Publication last = last(window, group);
        String status = last == null ? "pending" : "published";
        if (s.finish || isClosed(window, watermarks.last())) {
            status = "closed";
        }
        Integer revision = last == null ? null : last.revision();
        out.windows().add(new Tables.Window(window, group, Measures.of(s, rows, window), status, revision));
    }

    Publication last(Bounds window, List<Object> group) {
        return out.publications().stream()
                .filter(row -> row.bounds().equals(window) && row.group().equals(group))
                .reduce(null, (earlier, later) -> later);
    }
}
