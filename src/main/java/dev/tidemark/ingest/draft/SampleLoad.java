package dev.tidemark.ingest.draft;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Micros;
import dev.tidemark.ingest.RowParser;
import dev.tidemark.ingest.file.Row;
import dev.tidemark.ingest.file.Rows;
import dev.tidemark.ingest.value.Ambiguity;
import dev.tidemark.ingest.value.Dates;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A trial load of a sample, which stores nothing. It finds the bad rows, the files' decimal mark and date order, and
 * how far the events are out of time order.
 */
final class SampleLoad {
    private static final List<Long> ROUND_SECONDS =
            List.of(0L, 1L, 2L, 5L, 10L, 30L, 60L, 120L, 300L, 600L, 1800L, 3600L, 7200L, 21_600L, 43_200L, 86_400L);

    private record Event(long arrival, long time) {}

    private final Map<Ambiguity, Set<String>> answers = new EnumMap<>(Ambiguity.class);
    private final List<Event> events = new ArrayList<>();
    private final long[] sortedLags;
    private long earliest = Micros.FOREVER;
    private long latest = Micros.BEGINNING;
    private long rows;
    private long badRows;
    private @Nullable String firstFault;

    SampleLoad(Input input, InputDraft draft) {
        Sample sample = draft.sample;
        // The columns that a draft declares after the sample's own are those that a capture or a load fills.
        List<Column> filled =
                input.columns().subList(sample.columns().size(), input.columns().size());
        for (Sample.Part part : sample.parts) {
            try (Rows source = part.open().get()) {
                RowParser parser = new RowParser(input, part.name(), input.file(), source, part.open(), filled);
                for (Row row = source.next(); row != null && rows++ < Sample.MAX_ROWS; row = source.next()) {
                    if (!parser.parse(row)) {
                        firstFault = badRows++ > 0
                                ? firstFault
                                : part.name() + ":" + row.line() + ": "
                                        + parser.faults().get(0);
                    } else {
                        draft.stream().ifPresent(roles -> add(input, sample, roles, parser.values()));
                    }
                }
                parser.answers()
                        .forEach((ambiguity, answer) -> answers.computeIfAbsent(ambiguity, first -> new HashSet<>())
                                .add(answer));
            }
        }
        events.sort(Comparator.comparingLong(Event::arrival));
        sortedLags =
                events.stream().mapToLong(event -> lagOf(event.time())).sorted().toArray();
        events.clear();
    }

    /** The time of day is read here only roughly, because it is PostgreSQL that will add it to the date. */
    private void add(Input input, Sample sample, StreamRoles roles, @Nullable Object[] values) {
        List<Profile> columns = sample.columns();
        int position = columns.indexOf(roles.time);
        if (values[position] instanceof Long value) {
            long time = input.instant(input.fileColumns().get(position).column(), value);
            if (roles.clock != null && values[columns.indexOf(roles.clock)] instanceof String clock) {
                time += Dates.timeOfDay(clock).orElse(0);
            }
            events.add(new Event(
                    roles.arrival != null && values[columns.indexOf(roles.arrival)] instanceof Long arrival
                            ? arrival
                            : 0,
                    time));
        }
    }

    private long lagOf(long time) {
        earliest = Math.min(earliest, time);
        latest = Math.max(latest, time);
        return latest - time;
    }

    /** The setting that resolves an ambiguity, such as {@code dmy}, if all the files that show one agree. */
    Optional<String> answer(Ambiguity ambiguity) {
        Set<String> given = answers.getOrDefault(ambiguity, Set.of());
        return given.size() == 1 ? given.stream().findFirst() : Optional.empty();
    }

    long badRows() {
        return badRows;
    }

    String firstFault() {
        return String.valueOf(firstFault);
    }

    /** From the first event time to the last. */
    long span() {
        return sortedLags.length == 0 ? 0 : latest - earliest;
    }

    /**
     * A percentile of the rows' lag, rounded up to a round duration, in microseconds. A row's lag is how far its event
     * time is behind the latest one before it. For example, 99% of the rows lag by at most {@code lag(0.99)}.
     */
    long lag(double share) {
        long lag = sortedLags.length == 0 ? 0 : sortedLags[(int) Math.ceil(share * sortedLags.length) - 1];
        return ROUND_SECONDS.stream()
                .map(seconds -> seconds * Micros.SECOND)
                .filter(round -> round >= lag)
                .findFirst()
                .orElse(Math.min(36_500, (lag + Micros.DAY - 1) / Micros.DAY) * Micros.DAY);
    }
}
