package dev.tidemark.ingest.draft;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Type;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses a stream's event time, arrival and id. */
final class StreamRoles {
    private final InputDraft draft;
    private final Sample sample;

    /** The event time or, with {@link #clock}, its date. */
    final Profile time;

    final @Nullable Profile clock;
    final @Nullable Profile arrival;

    private StreamRoles(InputDraft draft, Profile time, boolean isLog) {
        this.draft = draft;
        this.time = time;
        sample = draft.sample;
        clock = time.type() == Type.DATE ? clockOf(sample, time).orElse(null) : null;
        arrival = isLog || draft.table != null
                ? null
                : Vocabulary.ARRIVAL
                        .find(sample.times()
                                .filter(column -> !column.equals(time)
                                        && column.type() == Type.TIMESTAMP
                                        && sample.isAlwaysThere(column)))
                        .orElse(null);
    }

    /** Writes the roles, unless the sample has no time that can be an event's. */
    static Optional<StreamRoles> of(InputDraft draft, Versioning versioning) {
        List<Profile> times = eventTimes(draft.sample, versioning);
        if (times.isEmpty()) {
            return Optional.empty();
        }
        StreamRoles roles = new StreamRoles(draft, times.get(0), versioning.isLog());
        if (versioning.isLog()) {
            List<Profile> key = new KeyChoice(draft.name, draft.sample, versioning, List.of()).key();
            if (key.size() != 1) {
                return Optional.empty();
            }
            roles.writeChanges(key.get(0), new LogRoles(draft, versioning));
            roles.writeTimes(times);
            return Optional.of(roles);
        }
        boolean hasId = roles.writeId();
        roles.writeTimes(times);
        if (draft.table != null) {
            new CaptureRoles(draft, draft.table).ofStream(roles.time, hasId);
        }
        return Optional.of(roles);
    }

    /**
     * The time columns that at least half the rows fill, the likeliest event time first. It prefers, in this order, a
     * name unlike {@code updated_at} or {@code sent_at}, a column that is 95% filled, a time of day, and a name like
     * {@code occurred_at}.
     */
    private static List<Profile> eventTimes(Sample sample, Versioning versioning) {
        return sample.times()
                .filter(column -> 2 * column.values() >= sample.rows())
                .filter(column -> !versioning.isLog()
                        || (sample.isPayload(column)
                                && !versioning.has(column)
                                && !Vocabulary.NOT_THE_EVENT.has(column.name())))
                .sorted(Comparator.comparing((Profile column) -> Vocabulary.NOT_THE_EVENT.has(column.name()))
                        .thenComparing(column -> 20 * column.values() < 19 * sample.rows())
                        .thenComparing(column -> column.type() == Type.DATE
                                && clockOf(sample, column).isEmpty())
                        .thenComparingInt(column -> Vocabulary.EVENT_TIME.rank(column.name()))
                        .thenComparing(column -> !sample.hasHeader() && column.isEpochSeconds())
                        .thenComparingInt(column -> column.path.steps().size()))
                .toList();
    }

    /** The time of day that goes with a date: the next column, or else one that is named like it. */
    private static Optional<Profile> clockOf(Sample sample, Profile date) {
        List<Profile> columns = sample.columns();
        return columns.stream()
                .filter(column -> column.isClock() && !Vocabulary.DURATION.has(column.name()))
                .filter(column -> Vocabulary.TIME_OF_DAY.has(column.name())
                        || columns.indexOf(column) == columns.indexOf(date) + 1)
                .min(Comparator.comparing((Profile column) ->
                                !column.name().equals(date.name().replace("date", "time")))
                        .thenComparing(column -> columns.indexOf(column) != columns.indexOf(date) + 1));
    }

    private void writeChanges(Profile id, LogRoles log) {
        sample.keepWhenDeleted(id);
        sample.keepWhenDeleted(time);
        draft.note("The rows are changes to events. To draft a dimension of them instead, give --dimension.");
        draft.role("id: " + id.name());
        draft.role(Stream.concat(
                                log.version().map("version: "::concat).stream(),
                                log.deleted().map("deleted: "::concat).stream())
                        .collect(joining(", ", "changes: {", "}"))
                + "  # a later row replaces the one with its id");
    }

    private void writeTimes(List<Profile> times) {
        String name =
                clock == null ? time.name() : draft.addComputed("happened_at", Type.TIMESTAMP, dateAndTime(clock));
        draft.role("time: " + name + "  # when the event happened");
        draft.considered(times.stream()
                .filter(column -> !column.equals(time) && !column.equals(arrival))
                .map(column -> column.name()
                        + (Vocabulary.NOT_THE_EVENT.has(column.name()) ? ", named for another step or clock" : ""))
                .toList());
        if (arrival != null) {
            draft.role("arrival: " + arrival.name() + "  # rows are replayed in this order, not as stored");
        } else {
            Vocabulary.MAYBE_ARRIVAL
                    .find(sample.times().filter(column -> !column.equals(time)))
                    .ifPresent(column ->
                            draft.note("arrival: " + column.name() + "  # to replay in this order, not as stored"));
        }
    }

    /**
     * PostgreSQL reads some zone letters and offsets in ways that would surprise, so only the safe ones are left to it.
     */
    private String dateAndTime(Profile timeOfDay) {
        String sum = "\"" + time.name() + "\" + \"" + timeOfDay.name() + "\"::time";
        if (timeOfDay.words().stream().anyMatch(word -> word.matches("(?i).*[z+-].*"))) {
            return sum + "tz";
        }
        Profile zone = Vocabulary.ZONE
                .find(sample.columns().stream().filter(column -> column.type() == Type.TEXT && column.values() > 0))
                .orElse(null);
        if (zone == null) {
            return sum;
        }
        if (sample.isAlwaysThere(zone)
                && zone.words().stream().allMatch(word -> word.matches("\\w+/[\\w/-]+|UTC|GMT|[PME][SD]T|CES?T"))) {
            return "(" + sum + ") at time zone \"" + zone.name() + "\"";
        }
        draft.warn("the times of " + draft.name + " may be in the zones that its column " + zone.name()
                + " names. Set its 'zone', or change how the time is computed");
        return sum;
    }

    /** Returns whether the stream has an id. */
    private boolean writeId() {
        if (draft.primaryKey.size() == 1) {
            draft.role("id: " + draft.primaryKey.get(0).name() + "  # the primary key");
            return true;
        }
        List<Profile> ids = sample.columns().stream()
                .filter(column -> isOwnId(column) && column.repeats() >= 0 && 2 * column.values() >= sample.rows())
                .sorted(Comparator.comparing((Profile column) -> !isId(column))
                        .thenComparing(column -> !Vocabulary.MESSAGE_ID.has(column.name()))
                        .thenComparingInt(column -> Vocabulary.EVENT_ID.rank(column.name())))
                .toList();
        Profile id = ids.stream().findFirst().orElse(null);
        boolean isSure = id != null && isId(id);
        if (id == null) {
            draft.note("id: COLUMN  # set it to leave out rows that repeat an id");
        } else if (isSure) {
            draft.role("id: " + id.name() + "  # a row that repeats an id is left out as a duplicate"
                    + (id.repeats() > 0 ? ", which is " + id.describeRepeats() + " here" : ""));
        } else {
            draft.note("id: " + id.name() + "  # would leave out " + id.describeRepeats()
                    + " as duplicates; set it if that is what they are");
            draft.note("changes: true  # with an id, a later row replaces the earlier one instead");
        }
        draft.considered(sample.columns().stream()
                .filter(column -> !column.equals(id)
                        && Vocabulary.ID.has(column.name())
                        && column.values() > 0
                        && column.repeats() == 0)
                .map(Profile::name)
                .toList());
        return isSure;
    }

    /** A tracker's id repeats when it sends a message again. Elsewhere, many events may be about one message. */
    private boolean isId(Profile column) {
        boolean isTrackers = Vocabulary.MESSAGE_ID.has(column.name())
                && (arrival != null || !column.name().contains("message"));
        boolean isCollected = arrival != null && Vocabulary.EVENT_ID.rank(column.name()) == 0;
        return column.repeats() <= (isTrackers ? column.distinct() : isCollected ? column.distinct() / 10 : 0);
    }

    /** Whether a column seems to identify the row itself: in orders, {@code order_id} but not {@code customer_id}. */
    private boolean isOwnId(Profile column) {
        String name = column.name();
        String stem = name.replaceFirst("_?(id|uuid|guid|no|number)$", "");
        boolean isFirst = column.equals(sample.columns().get(0));
        return Vocabulary.MESSAGE_ID.has(name)
                || (!stem.equals(name)
                        && (stem.matches("|(.*_)?event|record|row|transaction")
                                || (Vocabulary.ID.has(name) && draft.name.contains(stem.replaceFirst("y$", "")))
                                || (isFirst
                                        && Vocabulary.ID.has(name)
                                        && column.repeats() == 0
                                        && column.values() >= 1000)));
    }
}
