package dev.tidemark.reference;

import dev.tidemark.reference.Tables.Bounds;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Sessions, rebuilt at each row from all the rows taken before it, closed ones included. */
final class NaiveSessions {
    private final Scenario s;
    private final Tables out;
    private final Ledger ledger;
    private final List<Step> taken = new ArrayList<>();

    private record Session(Bounds bounds, List<Object> group, List<Step> rows) {}

    NaiveSessions(Scenario s, Watermarks watermarks, Tables out) {
        this.s = s;
        this.out = out;
        ledger = new Ledger(s, watermarks, out);
    }

    /** Gives each row's outcome. */
    Function<Step, String> replay(List<Step> steps) {
        for (int i = 0; i < s.events.size(); i++) {
            long now = i;
            steps.stream().filter(step -> step.index() == now).forEach(this::offer);
            for (Session session : sessions()) {
                if (ledger.isPassedAt(session.bounds(), i)) {
                    ledger.publish(i, "watermark", session.bounds(), session.group(), session.rows());
                }
            }
        }
        sessions().forEach(session -> ledger.conclude(session.bounds(), session.group(), session.rows()));
        return step -> taken.contains(step) ? "accepted" : "late";
    }

    private void offer(Step step) {
        List<Object> group = step.row().values(s.groupBy);
        Bounds own = new Bounds(step.time(), step.time() + s.gap);
        List<Bounds> overlapped = sessions(group).stream()
                .map(Session::bounds)
                .filter(own::overlaps)
                .toList();
        Predicate<Bounds> closed = bounds -> ledger.isClosed(bounds, step.before());
        boolean insideOpen =
                overlapped.stream().anyMatch(bounds -> bounds.start() <= step.time() && !closed.test(bounds));
        if (!insideOpen && (closed.test(own) || overlapped.stream().anyMatch(closed))) {
            out.rejects().add(new Tables.Reject(step.index(), "late", own));
            return;
        }
        taken.add(step);
        int i = (int) step.index();
        Session merged = sessions(group).stream()
                .filter(session -> session.rows().contains(step))
                .findFirst()
                .orElseThrow();
        for (Bounds old : overlapped) {
            if (!old.equals(merged.bounds()) && ledger.isPublished(old, step.before())) {
                ledger.publish(i, "late_event", old, group, List.of());
            }
        }
        if (ledger.isPublished(merged.bounds(), step.before())) {
            ledger.publish(i, "late_event", merged.bounds(), group, merged.rows());
        }
    }

    private List<Session> sessions() {
        return taken.stream()
                .map(step -> step.row().values(s.groupBy))
                .distinct()
                .flatMap(group -> sessions(group).stream())
                .toList();
    }

    private List<Session> sessions(List<Object> group) {
        List<Step> byTime = taken.stream()
                .filter(step -> step.row().values(s.groupBy).equals(group))
                .sorted(Comparator.comparingLong(Step::time))
                .toList();
        List<Session> sessions = new ArrayList<>();
        int first = 0;
        for (int i = 0; i < byTime.size(); i++) {
            long end = byTime.get(i).time() + s.gap;
            if (i + 1 == byTime.size() || byTime.get(i + 1).time() >= end) {
                List<Step> rows = new ArrayList<>(byTime.subList(first, i + 1));
                rows.sort(Comparator.comparingLong(Step::index));
                sessions.add(new Session(new Bounds(byTime.get(first).time(), end), group, rows));
                first = i + 1;
            }
        }
        return sessions;
    }
}
