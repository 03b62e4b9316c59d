package dev.tidemark.reference;

import dev.tidemark.reference.Tables.Bounds;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * Rows that change. It takes nothing back: after each row it works out every window afresh from the rows that stand.
 *
 * @param enrich gives the outcome of a row that a lookup or a rule stops, and adds any other to a list
 */
record NaiveChanges(Scenario s, Watermarks watermarks, Tables out, BiFunction<Integer, List<Step>, String> enrich) {
    private static final List<String> DECLARED =
            List.of("gone", "id", "source", "k", "tag", "v", "p", "t", "u", "promise");

    private record Pane(Bounds window, List<Object> group) {}

    /** A row that passed the test for duplicates, with the version that it counts as. */
    private record Last(Row row, BigDecimal version) {}

    void replay(String[] outcomes) {
        Ledger ledger = new Ledger(s, watermarks, out);
        Map<Object, Last> lasts = new HashMap<>();
        List<Step> standing = new ArrayList<>();
        Set<Pane> panes = new LinkedHashSet<>();
        for (int i = 0; i < outcomes.length; i++) {
            if ("future".equals(watermarks.guard(i)) || watermarks.endsIndex(i)) {
                outcomes[i] = watermarks.guard(i);
            } else {
                outcomes[i] = s.givenWatermarks == null && isDuplicate(s.events.get(i), lasts)
                        ? "duplicate"
                        : take(i, standing);
            }
            if (List.of("future", "duplicate", "missing", "invalid").contains(outcomes[i])) {
                out.rejects().add(new Tables.Reject(i, outcomes[i], null));
            }
            standing.forEach(step -> holding(step)
                    .forEach(window -> panes.add(new Pane(window, step.row().values(s.groupBy)))));
            for (Pane pane : s.givenWatermarks == null || watermarks.endsIndex(i) ? panes : Set.<Pane>of()) {
                List<Step> rows = rowsOf(pane, standing);
                Tables.Publication last = ledger.last(pane.window(), pane.group());
                boolean differs = !Objects.equals(
                        last == null ? null : last.values(),
                        rows.isEmpty() ? null : Measures.of(s, rows, pane.window()));
                if (differs && ledger.isPublished(pane.window(), watermarks.before(i))) {
                    ledger.publish(i, "late_event", pane.window(), pane.group(), rows);
                } else if (!rows.isEmpty() && ledger.isPassedAt(pane.window(), i)) {
                    ledger.publish(i, "watermark", pane.window(), pane.group(), rows);
                }
            }
        }
        panes.stream()
                .filter(pane -> !rowsOf(pane, standing).isEmpty())
                .forEach(pane -> ledger.conclude(pane.window(), pane.group(), rowsOf(pane, standing)));
    }

    private boolean isDuplicate(Row row, Map<Object, Last> lasts) {
        Last last = lasts.get(row.get("id"));
        Object own = s.version == null ? null : row.get(s.version);
        BigDecimal version = own == null ? null : new BigDecimal(own.toString());
        if (last != null) {
            version = version == null && isDeleted(row) ? last.version() : version;
            boolean isLower = last.version() != null && (version == null || version.compareTo(last.version()) < 0);
            if (isLower || row.values(DECLARED).equals(last.row().values(DECLARED))) {
                return true;
            }
        }
        if (row.get("id") != null) {
            lasts.put(row.get("id"), new Last(row, version));
        }
        return false;
    }

    private boolean isDeleted(Row row) {
        return Boolean.TRUE.equals(row.get(s.deletedColumn));
    }

    /** Gives the outcome of a row that is no duplicate, and updates the rows that stand. */
    private String take(int i, List<Step> standing) {
        Row row = s.events.get(i);
        List<Step> passed = new ArrayList<>();
        String stop = isDeleted(row) ? "cancelled" : watermarks.time(i) == null ? "invalid" : enrich.apply(i, passed);
        Step old = standing.stream()
                .filter(step -> row.get(s.idColumn) != null
                        && row.get(s.idColumn).equals(step.row().get(s.idColumn)))
                .findFirst()
                .orElse(null);
        List<Bounds> closed = old == null ? List.of() : closedAt(i, holding(old));
        boolean isLate = !closed.isEmpty();
        if (!isLate && stop == null) {
            closed = closedAt(i, windowsOf(passed.get(0)));
            isLate = !closed.isEmpty() && holding(passed.get(0)).isEmpty();
        }
        closed.forEach(window -> out.rejects().add(new Tables.Reject(i, "late", window)));
        if (isLate) {
            return "late";
        }
        if (old != null) {
            standing.remove(old);
            out.replacements().add(new Tables.Replacement(i, old.index()));
        }
        standing.addAll(passed);
        return stop == null ? "accepted" : stop;
    }

    private List<Step> rowsOf(Pane pane, List<Step> standing) {
        return standing.stream()
                .filter(step -> step.row().values(s.groupBy).equals(pane.group())
                        && holding(step).contains(pane.window()))
                .toList();
    }

    private List<Bounds> holding(Step step) {
        List<Bounds> windows = new ArrayList<>(windowsOf(step));
        windows.removeAll(closedAt((int) step.index(), windows));
        return windows;
    }

    private List<Bounds> closedAt(int i, List<Bounds> windows) {
        return windows.stream()
                .filter(window -> new Ledger(s, watermarks, out).isClosed(window, watermarks.before(i)))
                .toList();
    }

    private List<Bounds> windowsOf(Step step) {
        return s.operator == Scenario.Operator.NONE ? List.of() : new NaiveWindows(s, watermarks, out).windowsOf(step);
    }
}
