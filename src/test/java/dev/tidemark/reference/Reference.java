package dev.tidemark.reference;

import dev.tidemark.reference.Tables.Enriched;
import dev.tidemark.reference.Tables.Reject;
import dev.tidemark.reference.Tables.Trace;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The replay rules in their most literal form, to compare the engine with. It decides each row by reading all the
 * rows before it again, forgets nothing, and uses no class of the product.
 */
public final class Reference {
    private final Scenario s;
    private final Watermarks watermarks;
    private final Tables out = new Tables();
    private final String[] outcomes;

    private Reference(Scenario s) {
        this.s = s;
        watermarks = new Watermarks(s);
        outcomes = new String[s.events.size()];
    }

    public static Tables replay(Scenario s) {
        return new Reference(s).replay();
    }

    private Tables replay() {
        if (s.changes || (s.givenWatermarks != null && NaiveChain.FIXED_WINDOWS.contains(s.operator))) {
            new NaiveChanges(s, watermarks, out, this::enrich).replay(outcomes);
        } else {
            replayUnchanging();
        }
        for (int i = 0; i < outcomes.length; i++) {
            out.trace().add(new Trace(i, watermarks.time(i), watermarks.before(i), watermarks.after(i), outcomes[i]));
        }
        return out;
    }

    private void replayUnchanging() {
        List<Step> steps = new ArrayList<>();
        for (int i = 0; i < outcomes.length; i++) {
            outcomes[i] = watermarks.guard(i);
            if (outcomes[i] == null) {
                outcomes[i] = isDuplicate(i) ? "duplicate" : enrich(i, steps);
            }
            if (outcomes[i] != null && !outcomes[i].equals("filtered") && !watermarks.endsIndex(i)) {
                out.rejects().add(new Reject(i, outcomes[i], null));
            }
        }
        Function<Step, String> operator = switch (s.operator) {
            case NONE -> step -> "accepted";
            case TUMBLING, SLIDING, CALENDAR -> new NaiveWindows(s, watermarks, out).replay(steps);
            case SESSION -> new NaiveSessions(s, watermarks, out).replay(steps);
            case JOIN -> new NaiveJoin(s, watermarks, out).replay(steps);
            case SORT -> sort(steps);
            case TIMELINE -> {
                out.timeline().addAll(Dimensions.timeline(s));
                yield step -> "accepted";
            }
        };
        steps.forEach(step -> outcomes[(int) step.index()] = operator.apply(step));
    }

    private boolean isDuplicate(int i) {
        Row row = s.events.get(i);
        List<String> columns = s.dedupBy != null && row.input().equals(Scenario.LEFT) ? s.dedupBy : List.of("id");
        List<Object> key = row.values(columns);
        if (!s.dedup || key.stream().anyMatch(Objects::isNull)) {
            return false;
        }
        return IntStream.range(0, i)
                .filter(j -> watermarks.guard(j) == null && !"duplicate".equals(outcomes[j]))
                .filter(j -> s.events.get(j).input().equals(row.input()))
                .anyMatch(j -> s.events.get(j).values(columns).equals(key) && isRemembered(j, watermarks.before(i)));
    }

    private boolean isRemembered(int winner, Long now) {
        if (s.within == null || now == null) {
            return true;
        }
        long time = watermarks.time(winner);
        Long then = watermarks.before(winner);
        return now < (then == null ? time : Math.max(time, then)) + s.within;
    }

    /** Gives the outcome of a row that a lookup or a rule stops, and adds any other row to the steps. */
    private String enrich(int i, List<Step> steps) {
        Row row = s.events.get(i);
        if (row.input().equals(Scenario.LEFT)) {
            List<Object> found = new ArrayList<>();
            for (Scenario.Read read : s.reads) {
                Row version = Dimensions.lookUp(s, read, row, watermarks.time(i));
                if (version == null && read.rejects()) {
                    return "missing";
                }
                row = row.with(
                        read.name(), version == null ? null : version.get(read.table() == null ? "tag" : "label"));
                found.add(row.get(read.name()));
                found.add(version == null ? null : version.seq());
            }
            if (s.hasRules && (row.get("tag") == null || row.get("tag").equals("skip"))) {
                if (s.selfMatch == null) {
                    return "filtered";
                }
                steps.add(new Step(
                        i,
                        new Row(Scenario.RIGHT, row.seq(), row.arrival(), row.cells()),
                        watermarks.time(i),
                        watermarks.before(i)));
                return null;
            }
            if (s.hasRules && row.get("tag").equals("bad")) {
                return "invalid";
            }
            if (s.zonePerRow
                    && !(row.get("source") instanceof String zone
                            && ZoneId.getAvailableZoneIds().contains(zone))) {
                return "invalid";
            }
            out.enriched().add(new Enriched(i, found));
        }
        steps.add(new Step(i, row, watermarks.time(i), watermarks.before(i)));
        return null;
    }

    private Function<Step, String> sort(List<Step> steps) {
        List<Step> held = new ArrayList<>();
        for (Step step : steps) {
            if (step.before() != null && step.time() < step.before()) {
                out.rejects().add(new Reject(step.index(), "late", null));
            } else {
                held.add(step);
            }
        }
        held.sort(Comparator.comparingLong(Step::time).thenComparingLong(Step::index));
        for (Step step : held) {
            Long released = watermarks.firstIndex(step.index(), w -> step.time() <= w);
            Long position = released == null ? null : (Long) (long) held.indexOf(step);
            out.ordered().add(new Tables.Ordered(step.index(), position, released));
        }
        return step -> held.contains(step) ? "accepted" : "late";
    }
}
