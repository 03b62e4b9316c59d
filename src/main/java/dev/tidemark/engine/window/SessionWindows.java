package dev.tidemark.engine.window;

import static java.util.Objects.requireNonNull;

import dev.tidemark.definition.Micros;
import dev.tidemark.engine.aggregate.WindowAggregates;
import dev.tidemark.engine.event.Cause;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Operator;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Results;
import dev.tidemark.engine.event.Span;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Windows that grow and merge with their rows. */
public final class SessionWindows implements Operator {
    private static final class Session {
        final Window window;
        /** A closed session stays for its bounds alone, while a row that overlaps it could pass for timely. */
        boolean closed;
        /** When its live timer is due. Timers with any other time are stale, and do nothing. */
        long due = Micros.FOREVER;

        Session(Window window) {
            this.window = window;
        }
    }

    /** What its timer and its place in a group add to a window. */
    private static final int BYTES_PER_SESSION = 150;

    private record Timer(long due, Session session) {}

    private final Windowing settings;
    private final long gap;
    private final Lateness lateness;
    private final Results results;
    private final @Nullable Object[] inputs;
    /** Each group's sessions by start. They never overlap. */
    private final Map<Key, NavigableMap<Long, Session>> groups = new LinkedHashMap<>();

    private final PriorityQueue<Timer> timers = new PriorityQueue<>(Comparator.comparingLong(Timer::due));
    private long watermark = Micros.BEGINNING;
    private long weight;

    public SessionWindows(Windowing settings, long gap, Results results) {
        this.settings = settings;
        this.gap = gap;
        this.results = results;
        lateness = new Lateness(settings.allowed());
        inputs = new Object[settings.aggregates().size()];
    }

    @Override
    public void accept(Key group, Event event) {
        Span own = new Span(event.time(), event.time() + gap);
        List<Session> overlapped = overlapping(group, own);
        if (isLate(own, overlapped)) {
            results.rejected(event, Outcome.LATE, own);
            event.stop(Outcome.LATE, null);
            return;
        }
        WindowAggregates.readInputs(settings.aggregates(), event, inputs);
        Session session = overlapped.isEmpty()
                ? add(new Session(new Window(group, own, new WindowAggregates(settings.aggregates()))))
                : merge(overlapped, own, event);
        if (lateness.isPublished(session.window.span.end(), watermark)) {
            session.window.correct(inputs, event, results);
        } else {
            session.window.summary.add(inputs, event);
        }
        schedule(session);
    }

    /** The sessions that share an instant with a span, the latest first. Touching is not overlapping. */
    private List<Session> overlapping(Key group, Span span) {
        NavigableMap<Long, Session> sessions = groups.get(group);
        List<Session> found = new ArrayList<>(2);
        Map.Entry<Long, Session> entry = sessions == null ? null : sessions.lowerEntry(span.end());
        while (sessions != null
                && entry != null
                && span.start() < entry.getValue().window.span.end()) {
            found.add(entry.getValue());
            entry = sessions.lowerEntry(entry.getKey());
        }
        return found;
    }

    /** Sessions close in order, so if any of those overlapped is closed, the earliest is. */
    private boolean isLate(Span own, List<Session> overlapped) {
        Session earliest = overlapped.isEmpty() ? null : overlapped.get(overlapped.size() - 1);
        if (earliest != null && (earliest.closed || earliest.window.span.contains(own.start()))) {
            return earliest.closed;
        }
        return lateness.isClosed(own.end(), watermark);
    }

    private Session merge(List<Session> overlapped, Span own, Event event) {
        Session earliest = overlapped.get(overlapped.size() - 1);
        Window window = earliest.window;
        Span merged = new Span(
                Math.min(own.start(), window.span.start()),
                Math.max(own.end(), overlapped.get(0).window.span.end()));
        if (merged.equals(window.span)) {
            return earliest;
        }
        window.retract(event, results);
        for (Session later : overlapped.subList(0, overlapped.size() - 1)) {
            later.window.retract(event, results);
            window.summary.merge(later.window.summary);
            remove(later);
        }
        if (merged.start() == window.span.start()) {
            window.span = merged;
            return earliest;
        }
        remove(earliest);
        window.span = merged;
        return add(earliest);
    }

    private Session add(Session session) {
        weight += BYTES_PER_SESSION + session.window.weight();
        groups.computeIfAbsent(session.window.group, first -> new TreeMap<>())
                .put(session.window.span.start(), session);
        return session;
    }

    private void remove(Session session) {
        weight -= BYTES_PER_SESSION + session.window.weight();
        NavigableMap<Long, Session> sessions = requireNonNull(groups.get(session.window.group));
        sessions.remove(session.window.span.start());
        session.due = Micros.FOREVER;
        if (sessions.isEmpty()) {
            groups.remove(session.window.group);
        }
    }

    /** A timer that is now too early is left to fire, so a session that keeps growing does not churn the queue. */
    private void schedule(Session session) {
        weight += session.window.reweigh();
        long due = nextChange(session);
        if (due < session.due) {
            session.due = due;
            timers.add(new Timer(due, session));
        }
    }

    private long nextChange(Session session) {
        long end = session.window.span.end();
        if (session.closed) {
            return lateness.closesAt(end + gap);
        }
        return session.window.wasPublished() ? lateness.closesAt(end) : end;
    }

    @Override
    public void advance(long index, long newWatermark) {
        watermark = newWatermark;
        while (!timers.isEmpty() && timers.element().due() <= watermark) {
            Timer timer = timers.remove();
            if (timer.due() == timer.session().due) {
                wake(timer.session(), index);
            }
        }
    }

    private void wake(Session session, long index) {
        Window window = session.window;
        if (!window.wasPublished() && lateness.isPublished(window.span.end(), watermark)) {
            window.publish(Cause.watermark(index, watermark), results);
        }
        if (!session.closed && lateness.isClosed(window.span.end(), watermark)) {
            window.report(Results.WindowStatus.CLOSED, results);
            session.closed = true;
        }
        session.due = Micros.FOREVER;
        if (lateness.isClosed(window.span.end() + gap, watermark)) {
            remove(session);
        } else {
            schedule(session);
        }
    }

    @Override
    public void end(long index, boolean finish) {
        sessions()
                .filter(session -> !session.closed)
                .map(session -> session.window)
                .forEach(window ->
                        window.end(index, finish, lateness.status(window.span.end(), watermark, finish), results));
    }

    @Override
    public void save(StateWriter out) {
        sessions()
                .map(session -> session.window)
                .forEach(window -> out.record(window.group, record -> window.save(settings.aggregates(), record)));
    }

    @Override
    public void restore(Key group, RowReader in) {
        Session session = add(new Session(Window.restore(group, settings.aggregates(), in)));
        session.closed = lateness.isClosed(session.window.span.end(), watermark);
        schedule(session);
    }

    @Override
    public long weight() {
        return weight;
    }

    private Stream<Session> sessions() {
        return groups.values().stream().flatMap(sessions -> sessions.values().stream());
    }
}
