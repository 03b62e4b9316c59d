package dev.tidemark.engine.change;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Type;
import dev.tidemark.engine.event.Change;
import dev.tidemark.engine.event.Contribution;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.engine.event.Provenance;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.event.Span;
import dev.tidemark.engine.feed.FeedRows;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.engine.window.Placement;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Upstream;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowReader;
import dev.tidemark.row.RowWriter;
import dev.tidemark.row.Values;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one partition of the ids, what each row of a changing stream replaces, and gives it its {@link Change}.
 * This comes before the rows are partitioned by window, because an amendment can move an order to another group.
 *
 * <p>The rules stop a duplicate before its lookups. Here it is recognised after them, and what they added is dropped.
 * The outcome is the same, and each id has to be found only once.
 */
public final class StandingRows {
    private static final Hasher64 HASHER = Hashing.xxh3_64();
    private static final byte[] NOTHING = {};

    /** The position of {@code window_end} in a row that is a window. */
    private static final int WINDOW_END = 1;

    private final Pipeline pipeline;
    private final @Nullable Column versionColumn;
    private final Type[] types;
    private final int arrivalPosition;

    private final Comparator<@Nullable Object> versionOrder;
    private final @Nullable Placement placement;
    private final @Nullable FeedRows given;
    private final IdStates states;
    private final RowWriter fields = RowWriter.canonical();

    public StandingRows(Pipeline pipeline, long expectedIds, Scratch scratch, KeyLog log) {
        this.pipeline = pipeline;
        versionColumn = pipeline.changes() == null ? null : pipeline.changes().version();

        types = pipeline.from().columns().stream().map(Column::type).toArray(Type[]::new);
        arrivalPosition = pipeline.from().arrival() == null
                ? -1
                : pipeline.from().arrival().position();
        Type versionType = versionColumn == null ? Type.INTEGER : versionColumn.type();
        versionOrder = Comparator.nullsFirst(Values.order(versionType));
        placement = pipeline.windowing().map(Placement::new).orElse(null);
        given = placement == null && pipeline.isRead() ? new FeedRows(pipeline) : null;
        states = new IdStates(versionType, expectedIds, scratch, log);
    }

    /** Stops a row that says that its id is gone, so that it skips the lookups and rules. It needs no event time. */
    public static void cancelIfDeleted(Pipeline pipeline, Event event) {
        Column flag = pipeline.changes() == null ? null : pipeline.changes().deleted();
        boolean isDeleted = event.provenance() != null
                ? event.provenance().deleted()
                : flag != null && event.get(flag) instanceof Boolean deleted && deleted;
        if (isDeleted && event.outcome() != Outcome.FUTURE) {
            event.stop(Outcome.CANCELLED, null);
        }
    }

    /** The key by which a row is partitioned for {@link #settle}. */
    public static Key idOf(Pipeline pipeline, Event event, RowWriter scratch) {
        Provenance provenance = event.provenance();
        if (provenance == null) {
            return event.key(List.of(requireNonNull(pipeline.changes()).id()), scratch);
        }
        return provenance.id() == null ? Key.EMPTY : new Key(provenance.id());
    }

    /** Settles rows that have been through the lookups and rules. They must be in arrival order, with their ids. */
    public void settle(List<Event> rows, Key[] ids) {
        states.prefetch(ids);
        for (int i = 0; i < ids.length; i++) {
            if (pipeline.upstream() != null) {
                settleGiven(rows.get(i), ids[i], pipeline.upstream());
            } else if (rows.get(i).outcome() != Outcome.FUTURE) {
                settle(rows.get(i), ids[i]);
            }
        }
    }

    private void settle(Event event, Key id) {
        if (id.holdsNull()) {
            replace(null, event);
            return;
        }
        IdState known = states.get(id);
        long content = content(event);
        Object version = versionColumn == null ? null : event.get(versionColumn);
        if (known != null && version == null && event.outcome() == Outcome.CANCELLED) {
            version = known.version();
        }
        if (known != null && versionOrder.compare(version, known.version()) < 0) {
            event.stopAsDuplicate("an earlier row with its id has a higher version");
        } else if (known != null && content == known.content()) {
            event.stopAsDuplicate("it repeats the last row with its id");
        } else {
            Contribution standing = replace(known == null ? null : known.standing(), event);
            states.put(id, new IdState(event.index(), content, version, standing), Micros.FOREVER);
        }
    }

    /** An upstream has already dropped the duplicates, and the rows of a lower version. */
    private void settleGiven(Event event, Key id, Upstream upstream) {
        if (id.equals(Key.EMPTY)) {
            replace(null, event);
            return;
        }
        IdState known = states.get(id);
        Contribution standing = replace(known == null ? null : known.standing(), event);
        long expiry = upstream.idLifetime() == Micros.FOREVER
                ? Micros.FOREVER
                : RowReader.atField(event.row(), WINDOW_END).readTime() + upstream.idLifetime();
        states.put(id, new IdState(event.ordinal(), 0, null, standing), expiry);
    }

    private long content(Event event) {
        fields.clear();
        RowReader row = RowReader.atField(event.row(), 0);
        for (int i = 0; i < types.length; i++) {
            if (i == arrivalPosition) {
                row.skip();
            } else {
                fields.copy(types[i], row);
            }
        }
        return HASHER.hashBytesToLong(fields.buffer(), 0, fields.size());
    }

    /** Puts a row in the place of the standing one, wholly or not at all. Returns what stands afterwards. */
    private @Nullable Contribution replace(@Nullable Contribution standing, Event event) {
        if (placement == null) {
            return take(
                    event,
                    standing,
                    event.isStopped()
                            ? null
                            : Contribution.of(
                                    event,
                                    NOTHING,
                                    given == null ? NOTHING : given.of(event).toBytes()),
                    List.of());
        }
        List<Span> closed =
                standing == null ? List.of() : placement.closed(placement.holding(standing), event.watermarkBefore());
        if (!closed.isEmpty()) {
            refuse(event, closed, "a window that holds the row that it would replace had closed");
            return standing;
        }
        if (event.isStopped()) {
            return take(event, standing, null, List.of());
        }
        Contribution offered = placement.contribution(event);
        List<Span> own = placement.windowsOf(offered);
        closed = placement.closed(own, event.watermarkBefore());
        if (closed.size() == own.size()) {
            refuse(event, closed, null);
            return standing;
        }
        return take(event, standing, offered.heldBy(own.size() - closed.size()), closed);
    }

    private static @Nullable Contribution take(
            Event event, @Nullable Contribution removed, @Nullable Contribution added, List<Span> refusedBy) {
        event.setChange(new Change(removed, added, refusedBy));
        return added;
    }

    private static void refuse(Event event, List<Span> closed, @Nullable String why) {
        event.stopAsLate(why);
        event.setChange(new Change(null, null, closed));
    }

    /** Hands the states that are not yet logged to the log. */
    public void flush() {
        states.flush();
    }

    /** Restores a block of the log. {@code isOwn} selects the ids of this partition. */
    public void restore(byte[] logged, Predicate<Key> isOwn) {
        states.restore(logged, isOwn);
    }
}
