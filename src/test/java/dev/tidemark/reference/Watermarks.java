package dev.tidemark.reference;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each row's event time, and the watermark after it, worked out from the whole prefix. */
final class Watermarks {
    private final Scenario s;
    private final List<Long> after = new ArrayList<>();

    Watermarks(Scenario s) {
        this.s = s;
        for (int i = 0; i < s.events.size(); i++) {
            after.add(
                    s.givenWatermarks != null
                            ? s.givenWatermarks.get(i)
                            : highest(Stream.of(before(i), guard(i) == null ? lowestMark(i) : null)));
        }
    }

    Long before(int i) {
        return i == 0 ? null : after.get(i - 1);
    }

    Long after(int i) {
        return after.get(i);
    }

    Long last() {
        return before(after.size());
    }

    /** The first index from a row's own after which the watermark passes a test; at a finish, at latest the count. */
    Long firstIndex(long from, LongPredicate test) {
        for (int i = (int) from; i < after.size(); i++) {
            if (after(i) != null && test.test(after(i))) {
                return (long) i;
            }
        }
        return s.finish ? (Long) (long) after.size() : null;
    }

    Long time(int i) {
        Row row = s.events.get(i);
        String column = row.input().equals(Scenario.LEFT) ? s.time : "t";
        Long time = column.equals("_arrived_at") ? (Long) row.arrival() : row.time(column);
        if (time == null || source(row) == null) {
            return time;
        }
        return time + s.offsets.getOrDefault(source(row), 0L);
    }

    boolean endsIndex(int i) {
        return s.givenWatermarks != null && s.events.get(i).cells().isEmpty();
    }

    /** The outcome of a row that the guard stops, or null. */
    String guard(int i) {
        if (endsIndex(i)) {
            return "end of index";
        }
        if (time(i) == null) {
            return "invalid";
        }
        return isTooFarAhead(time(i), i) ? "future" : null;
    }

    private boolean isTooFarAhead(long time, int i) {
        return s.maxAhead != null && time > s.events.get(i).arrival() + s.maxAhead;
    }

    private String source(Row row) {
        return s.hasSource ? (String) row.get("source") : null;
    }

    private Long lowestMark(int now) {
        List<Long> marks = new ArrayList<>();
        for (String stream : s.streams()) {
            Map<String, List<Integer>> bySource = new HashMap<>();
            s.sources.forEach(source -> bySource.put(source, new ArrayList<>()));
            for (int i = 0; i <= now; i++) {
                if (guard(i) == null && s.events.get(i).input().equals(stream)) {
                    bySource.computeIfAbsent(source(s.events.get(i)), source -> new ArrayList<>())
                            .add(i);
                }
            }
            for (List<Integer> rows : bySource.isEmpty() ? List.of(List.<Integer>of()) : bySource.values()) {
                Row last = s.events.get(rows.isEmpty() ? 0 : rows.get(rows.size() - 1));
                if (s.idle == null || s.events.get(now).arrival() - last.arrival() <= s.idle) {
                    marks.add(mark(rows));
                }
            }
        }
        return marks.contains(null) ? null : Collections.min(marks);
    }

    private Long mark(List<Integer> rows) {
        if (s.promised) {
            return highest(rows.stream().map(i -> {
                Long promise = s.events.get(i).time("promise");
                return promise == null || isTooFarAhead(promise, i) ? null : promise;
            }));
        }
        int batch = s.batch == null ? 1 : s.batch;
        return highest(IntStream.range(0, rows.size() / batch)
                .mapToObj(b -> rows.subList(b * batch, (b + 1) * batch))
                .map(members -> Collections.min(members.stream().map(this::time).toList()) - s.delay));
    }

    private static Long highest(Stream<Long> times) {
        return times.filter(Objects::nonNull).max(Long::compare).orElse(null);
    }
}
