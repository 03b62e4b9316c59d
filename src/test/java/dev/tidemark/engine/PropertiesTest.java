package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.reference.Row;
import dev.tidemark.reference.Scenario.Operator;
import dev.tidemark.reference.Scenarios;
import dev.tidemark.reference.Tables;
import dev.tidemark.reference.Tables.Publication;
import dev.tidemark.reference.Tables.Trace;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;

/** Laws that hold of the engine's results by themselves, whatever the reference says. */
class PropertiesTest {
    private static final int TRIALS = 100;

    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "TIMELINE")
    void everyRowHasOneOutcomeAndEveryRefusalAReason(Operator operator) {
        Trials.forAll(operator, TRIALS, s -> {
            Tables tables = Driver.replay(s);
            assertThat(trace(tables).stream().map(Trace::index))
                    .isEqualTo(LongStream.range(0, s.events.size()).boxed().toList());
            for (Trace row : tables.trace()) {
                Set<String> reasons = tables.rejects().stream()
                        .filter(reject -> reject.index() == row.index())
                        .map(Tables.Reject::reason)
                        .collect(Collectors.toSet());
                if (operator == Operator.SLIDING && row.outcome().equals("accepted")) {
                    reasons.remove("late");
                }
                boolean refused = !List.of("accepted", "filtered", "backfilled").contains(row.outcome());
                assertThat(reasons).isEqualTo(refused ? Set.of(row.outcome()) : Set.of());
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"TUMBLING", "SLIDING", "CALENDAR", "SESSION"})
    void eachRowIsCountedAndSummedOrRefusedOnceInEachOfItsWindows(Operator operator) {
        Trials.forAll(operator, TRIALS, s -> {
            long windowsPerRow = operator == Operator.SLIDING ? s.size / s.slide : 1;
            s.size = operator == Operator.SLIDING ? windowsPerRow * s.slide : s.size;
            Tables tables = Driver.replay(s);
            List<Long> placed = new ArrayList<>();
            tables.trace().stream()
                    .filter(row -> List.of("accepted", "late", "backfilled").contains(row.outcome()))
                    .forEach(row -> placed.addAll(Collections.nCopies((int) windowsPerRow, row.index())));
            tables.rejects().stream()
                    .filter(reject -> reject.reason().equals("late"))
                    .forEach(reject -> placed.remove((Long) reject.index()));

            assertThat(sum(tables.windows().stream()
                            .map(window -> window.values().get(0))))
                    .isEqualTo(placed.size());
            assertThat(sum(tables.windows().stream()
                            .map(window -> window.values().get(1))))
                    .isEqualTo(sum(
                            placed.stream().map(i -> s.events.get(i.intValue()).get("v"))));
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"NONE", "JOIN"})
    void theWatermarkNeverFalls(Operator operator) {
        Trials.forAll(operator, TRIALS, s -> {
            Long watermark = null;
            for (Trace row : trace(Driver.replay(s))) {
                assertThat(row.before()).isEqualTo(watermark);
                if (watermark != null) {
                    assertThat(row.after()).isGreaterThanOrEqualTo(watermark);
                }
                watermark = row.after();
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"TUMBLING", "SLIDING", "CALENDAR", "SESSION"})
    void thePublicationsOfAPrefixAreAPrefixOfThePublications(Operator operator) {
        Trials.forAll(operator, TRIALS / 2, s -> {
            s.finish = false;
            s.backfill = false;
            List<Row> all = s.events;
            List<Publication> whole = Driver.replay(s).publications();
            for (int count = 0; count < all.size(); count += 3) {
                long end = count;
                s.events = all.subList(0, count);
                assertThat(Driver.replay(s).publications())
                        .containsExactlyInAnyOrderElementsOf(
                                whole.stream().filter(row -> row.index() < end).toList());
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"TUMBLING", "SLIDING", "CALENDAR", "SESSION"})
    void applyingThePublicationsGivesThePublishedWindows(Operator operator) {
        Trials.forAll(operator, TRIALS, s -> {
            Tables tables = Driver.replay(s);

            assertThat(apply(tables, standing -> {}).stream()
                            .map(row -> List.of(row.bounds(), row.group(), row.values(), row.revision())))
                    .containsExactlyInAnyOrderElementsOf(tables.windows().stream()
                            .filter(row -> !row.status().equals("pending"))
                            .map(row -> List.of(row.bounds(), row.group(), row.values(), row.revision()))
                            .toList());
        });
    }

    @Test
    void publishedSessionsNeverOverlap() {
        Trials.forAll(
                Operator.SESSION,
                3 * TRIALS,
                s -> apply(Driver.replay(s), standing -> {
                    for (Publication one : standing) {
                        assertThat(standing)
                                .noneMatch(other -> other != one
                                        && other.group().equals(one.group())
                                        && other.bounds().overlaps(one.bounds()));
                    }
                }));
    }

    @ParameterizedTest
    @EnumSource(mode = Mode.EXCLUDE, names = "CALENDAR")
    void stretchingTimeOrShiftingValuesChangesNoDecision(Operator operator) {
        List<Scenarios.Scale> scales = List.of(
                new Scenarios.Scale(1_000_003, 60 * 29_000_000L, 0),
                new Scenarios.Scale(86_400_000_000L, -60 * 10_000, 0),
                new Scenarios.Scale(1, 0, Long.MAX_VALUE / 2));
        Trials.forAllSeeds(operator, TRIALS / 2, (seed, s) -> {
            List<String> decisions = decisions(Driver.replay(s));
            for (Scenarios.Scale scale : scales) {
                assertThat(decisions(Driver.replay(Scenarios.draw(operator, seed, scale))))
                        .as("%s", scale)
                        .isEqualTo(decisions);
            }
        });
    }

    /** Follows the publications as a subscriber would, showing the standing ones after each, and gives the last. */
    private static Collection<Publication> apply(Tables tables, Consumer<Collection<Publication>> watcher) {
        Map<List<Object>, Publication> standing = new HashMap<>();
        List<Publication> inOrder = new ArrayList<>(tables.publications());
        inOrder.sort(Comparator.comparingLong(Publication::index).thenComparing(row -> row.values() != null));
        for (Publication row : inOrder) {
            List<Object> window = List.of(row.bounds(), row.group());
            Publication last = row.values() == null ? standing.remove(window) : standing.put(window, row);
            assertThat(row.revision()).isEqualTo(last == null ? 0 : last.revision() + 1);
            assertThat(row.previous()).isEqualTo(last == null ? null : last.values());
            watcher.accept(standing.values());
        }
        return standing.values();
    }

    /** The results without their times and aggregates, but for the count. */
    private static List<String> decisions(Tables tables) {
        List<Object> rows = new ArrayList<>();
        tables.trace().forEach(row -> rows.add(List.of(row.index(), row.outcome())));
        tables.rejects().forEach(row -> rows.add(List.of("reject", row.index(), row.reason())));
        tables.windows()
                .forEach(
                        row -> rows.add(Arrays.asList(row.group(), row.values().get(0), row.status(), row.revision())));
        tables.publications()
                .forEach(row -> rows.add(List.of(row.index(), row.group(), row.revision(), row.trigger())));
        tables.timeline().forEach(row -> rows.add(row.values()));
        Stream.of(tables.enriched(), tables.matches(), tables.ordered()).forEach(rows::addAll);
        return rows.stream().map(Object::toString).sorted().toList();
    }

    private static List<Trace> trace(Tables tables) {
        return tables.trace().stream()
                .sorted(Comparator.comparingLong(Trace::index))
                .toList();
    }

    private static BigInteger sum(Stream<Object> numbers) {
        return numbers.filter(Objects::nonNull)
                .map(number -> new BigDecimal(number.toString()).toBigIntegerExact())
                .reduce(BigInteger.ZERO, BigInteger::add);
    }
}
