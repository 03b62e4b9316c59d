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

/**
 * Session windows. A row at time t covers [t, t + gap), and the spans of one group that overlap merge into a session.
 *
 * <p>For example, with a gap of 10 minutes, rows at 10:00 and 10:15 make the sessions [10:00, 10:10) and [10:15,
 * 10:25). A row at 10:08 overlaps both, and merges them into [10:00, 10:25). If either had been published, it is
 * retracted, and the merged session starts again at revision 0.
 *
 * <p>A session is published when the watermark reaches its end, and closed when the allowed lateness has passed too. It
 * is remembered for one more gap after that, so that a row that overlaps it is refused as late and does not start a
 * second, overlapping session.
 */
public final class SessionWindows implements Operator {
    private static final class Session {
        final Window window;
        /** Whether it is closed. It is then kept only so that rows that overlap it can be refused. */
        boolean closed;
        /** The watermark at which its current timer fires. Its timers with any other time are stale and ignored. */
        long due = Micros.FOREVER;

        Session(Window window) {
            this.window = window;
        }
    }

    /** The estimated heap bytes of a session's timer and map entry, on top of its window. */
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

    /** The group's sessions that overlap a span, latest first. One that ends where the span starts does not. */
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

    /**
     * A row is late if it overlaps a closed session. Otherwise it is accepted if its time is inside an open session, or
     * if a session of this row alone would not be closed yet. Sessions close in time order, so only the earliest
     * overlapped one needs checking.
     */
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

    /**
     * Updates the session's weight, and sets a timer unless it has one that fires no later. When a session grows, its
     * old timer fires early and sets the next one. That is cheaper than replacing the timer for every row.
     */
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
