package dev.tidemark.engine;

import static org.assertj.core.api.Assertions.fail;

import dev.tidemark.reference.Scenario;
import dev.tidemark.reference.Scenario.Operator;
import dev.tidemark.reference.Scenarios;
import dev.tidemark.reference.Tables;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Tries a claim on seeded scenarios. {@code -Dtrials.factor} multiplies their number, from {@code -Dtrials.seed} on. */
public final class Trials {
    private static final int FACTOR = Integer.getInteger("trials.factor", 1);
    private static final long FIRST_SEED = Long.getLong("trials.seed", 0);

    private Trials() {}

    public static void forAll(Operator operator, int count, Consumer<Scenario> claim) {
        forAllSeeds(operator, count, (seed, scenario) -> claim.accept(scenario));
    }

    static void forAllSeeds(Operator operator, int count, BiConsumer<Long, Scenario> claim) {
        forAllDrawn(Scenarios::draw, operator, count, claim);
    }

    static void forAllChanging(Operator operator, int count, BiConsumer<Long, Scenario> claim) {
        forAllDrawn(Scenarios::drawChanging, operator, count, claim);
    }

    static void forAllDrawn(
            BiFunction<Operator, Long, Scenario> draw, Operator operator, int count, BiConsumer<Long, Scenario> claim) {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + (long) count * FACTOR; seed++) {
            Scenario scenario = draw.apply(operator, seed);
            try {
                claim.accept(seed, scenario);
            } catch (AssertionError | RuntimeException failure) {
                throw new AssertionError(operator + ", seed " + seed + ": " + failure + "\n" + scenario, failure);
            }
        }
    }

    /** Takes what to show beside the rows that differ. */
    static void assertSame(Tables actual, Tables expected, Object context) {
        if (!actual.rows().equals(expected.rows())) {
            fail("%nunexpected: %s%nmissing: %s%n%s", actual.beyond(expected), expected.beyond(actual), context);
        }
    }
}
