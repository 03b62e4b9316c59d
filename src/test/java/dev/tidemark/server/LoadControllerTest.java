package dev.tidemark.server;

import static dev.tidemark.server.LoadSimulation.CAPACITY;
import static dev.tidemark.server.LoadSimulation.Outcome.REFUSED;
import static dev.tidemark.server.LoadSimulation.Outcome.ROUTED;
import static dev.tidemark.server.LoadSimulation.Outcome.STORED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tidemark.server.LoadSimulation.Period;
import dev.tidemark.server.LoadSimulation.Sender;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(longs = {1, 2, 3})
class LoadControllerTest {
    private static final Sender FLOOD = new Sender("flood", 3 * CAPACITY, 1000);
    private static final Sender LIGHT = new Sender("flood", 0.4 * CAPACITY, 1000);
    private static final Sender QUIET = new Sender("quiet", 5, 10);

    private final long seed;

    LoadControllerTest(long seed) {
        this.seed = seed;
    }

    private LoadSimulation targets(@Nullable String utilisation, @Nullable String p99) {
        return new LoadSimulation(LoadTargets.parse(utilisation, p99), seed);
    }

    private LoadSimulation both() {
        return targets("0.7", "500ms");
    }

    /** Thirty seconds of a load, after ten to settle. */
    private static Period settled(LoadSimulation simulation, Sender... senders) {
        simulation.run(10, senders);
        return simulation.run(30, senders);
    }

    @Test
    void holdsBothTargetsFromTheStartOfAFlood() {
        Period period = both().run(20, FLOOD);

        assertThat(period.utilisation()).isCloseTo(0.7, withinPercentage(7));
        assertThat(period.p99()).isLessThan(0.5);
    }

    @ParameterizedTest
    @ValueSource(doubles = {0.05, 0.25, 0.5, 0.95})
    void holdsAUtilisationAlone(double target) {
        assertThat(settled(targets(Double.toString(target), null), FLOOD).utilisation())
                .isCloseTo(target, withinPercentage(6));
    }

    @ParameterizedTest
    @ValueSource(ints = {60, 150, 500})
    void holdsALatencyAloneWithoutWastingTheDatabase(int millis) {
        Period period = settled(targets(null, millis + "ms"), FLOOD);

        assertThat(period.p99()).isLessThan(1.15 * millis / 1000);
        assertThat((double) period.count(STORED)).isGreaterThan(0.6 * CAPACITY * 30);
    }

    @Test
    void givesUpUtilisationForLatencyWhenTheDatabaseThrashes() {
        LoadSimulation simulation = targets("0.9", "200ms");
        simulation.speed(batches -> batches > 2 ? 0.1 : 1);
        Period period = settled(simulation, FLOOD);

        assertThat(period.p99()).isLessThan(0.2 * 4 / 3);
        assertThat(period.utilisation()).isBetween(0.3, 0.6);
    }

    @Test
    void refusesNothingUnderALightLoadOfMixedSizes() {
        Period period =
                both().run(60, new Sender("s", 20, 1), new Sender("s", 10, 1000), new Sender("s", 0.05, 50_000));

        assertThat(period.count(REFUSED)).isZero();
    }

    @Test
    void refusesNothingASecondAfterTheLoadFalls() {
        LoadSimulation simulation = both();
        simulation.run(30, FLOOD);
        simulation.run(1, LIGHT);

        assertThat(simulation.run(20, LIGHT).count(REFUSED)).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.3", "0.7"})
    void leavesNoDebtAfterALongStall(String utilisation) {
        LoadSimulation simulation = targets(utilisation, "500ms");
        Sender steady = new Sender("s", 0.2 * CAPACITY, 1000);
        simulation.run(5, steady);
        simulation.speed(batches -> 0);
        assertThat(simulation.run(60, steady).shareOf(REFUSED)).isOne();
        simulation.speed(batches -> 1);
        simulation.run(1, steady);

        assertThat(simulation.run(10, steady).count(REFUSED)).isZero();
    }

    @Test
    void takesItsWholeBudgetBackAfterASlowSpell() {
        LoadSimulation simulation = both();
        simulation.speed(batches -> 0.03);
        simulation.run(30, FLOOD);
        assertThat(simulation.controller.status().allowedUtilisation()).isLessThan(0.3);
        simulation.speed(batches -> 1);
        simulation.run(10, FLOOD);

        assertThat(simulation.run(5, FLOOD).utilisation()).isCloseTo(0.7, withinPercentage(7));
    }

    @Test
    void recoversSoonerIfTheLoadFallsAfterASlowSpell() {
        LoadSimulation simulation = both();
        simulation.speed(batches -> 0.03);
        simulation.run(30, FLOOD);
        simulation.speed(batches -> 1);
        simulation.run(3, LIGHT);

        assertThat(simulation.controller.status().allowedUtilisation()).isEqualTo(0.7);
        assertThat(simulation.run(10, LIGHT).count(REFUSED)).isZero();
    }

    @Test
    void isNotThrownByBriefPausesOfTheMachine() {
        LoadSimulation simulation = both();
        double utilisation = 0;
        for (int round = 0; round < 10; round++) {
            simulation.speed(batches -> 0);
            simulation.run(0.5, FLOOD);
            simulation.speed(batches -> 1);
            utilisation += simulation.run(8, FLOOD).utilisation() / 10;
        }

        assertThat(utilisation).isCloseTo(0.7, withinPercentage(15));
    }

    @Test
    void holdsTheUtilisationOfADatabaseThatStaysVerySlow() {
        LoadSimulation simulation = targets("0.1", null);
        simulation.speed(batches -> 0.005);
        simulation.run(300, LIGHT);

        assertThat(simulation.run(300, LIGHT).utilisation()).isCloseTo(0.1, withinPercentage(25));
    }

    @Test
    void aFloodDoesNotStarveAQuietInput() {
        for (LoadSimulation simulation : List.of(both(), targets("1", null), targets(null, "500ms"))) {
            Period quiet = simulation.run(30, FLOOD, QUIET).of("quiet");

            assertThat(quiet.shareOf(STORED)).isOne();
            assertThat(quiet.p99()).isLessThan(0.1);
        }
    }

    @Test
    void batchesSlowerThanTheTargetGoOnBeingStoredAndLeaveRoomForOthers() {
        LoadSimulation simulation = both();
        Sender huge = new Sender("huge", 3, 100_000);
        simulation.run(60, huge, QUIET);
        Period period = simulation.run(60, huge, QUIET);

        assertThat(period.of("huge").count(STORED)).isGreaterThan(20);
        assertThat(period.of("quiet").shareOf(STORED)).isOne();
    }

    @Test
    void slowBatchesThatComeOneAtATimeCutNothing() {
        LoadSimulation simulation = both();
        for (int batch = 0; batch < 20; batch++) {
            simulation.run(0.001, new Sender("s", 1000, 100_000));
            assertThat(simulation.run(3).p99()).isGreaterThan(0.5);
        }

        assertThat(simulation.controller.status().allowedUtilisation()).isEqualTo(0.7);
    }

    @Test
    void floodsGetEqualTimeWhateverTheirSize() {
        Period period = settled(both(), FLOOD, new Sender("other", 0.2 * CAPACITY, 5000), QUIET);

        assertThat(period.utilisation()).isCloseTo(0.7, withinPercentage(7));
        assertThat(period.of("other").storedRows()).isCloseTo(period.of("flood").storedRows(), withinPercentage(20));
    }

    @Test
    void manyFloodsShareOneBudget() {
        Sender[] floods = IntStream.range(0, 12)
                .mapToObj(i -> new Sender("s" + i, CAPACITY / 4, 1000))
                .toArray(Sender[]::new);
        Period period = settled(both(), floods);

        assertThat(period.utilisation()).isCloseTo(0.7, withinPercentage(7));
        assertThat(period.p99()).isLessThan(0.5);
    }

    @Test
    void routingCountsTowardsTheUtilisationButNeverStopsTheStoring() {
        Sender routing = new Sender("s", 3 * CAPACITY, 1000, /* routes= */ true);
        Period period = settled(both(), routing);

        assertThat(period.utilisation()).isCloseTo(0.7, withinPercentage(7));
        assertThat((double) period.count(ROUTED) / (double) (period.count(ROUTED) + period.count(STORED)))
                .isBetween(0.4, 0.6);
        assertThat(settled(targets("0.1", null), routing).count(STORED)).isGreaterThan(100);
    }

    @Test
    void routingEndsWhenTheLoadFalls() {
        LoadSimulation simulation = both();
        Sender light = new Sender("s", 0.4 * CAPACITY, 1000, /* routes= */ true);
        simulation.run(20, new Sender("s", 3 * CAPACITY, 1000, /* routes= */ true));
        simulation.run(1, light);

        assertThat(simulation.run(20, light).shareOf(STORED)).isOne();
    }

    @Test
    void reportsTheRateThatItAdmitsAndWhatItMeasured() {
        LoadSimulation simulation = both();
        simulation.run(30, FLOOD);
        Period period = simulation.run(5, FLOOD);
        LoadController.Status status = simulation.controller.status();

        assertThat(simulation.controller.limit("flood").rate())
                .isCloseTo((double) period.storedRows() / 5, withinPercentage(15));
        assertThat(status.utilisation()).isCloseTo(period.utilisation(), withinPercentage(2));
        assertThat(status.p99Seconds()).isCloseTo(period.p99(), withinPercentage(10));
    }

    @Test
    void batchesThatAreStillApproachingCountAsQueued() {
        LoadSimulation simulation = both();
        simulation.run(5, LIGHT);

        assertThat(simulation.controller.refusesEarly("flood", 8)).isFalse();
        assertThat(simulation.controller.refusesEarly("flood", 50)).isTrue();
    }

    @Test
    void saysWhenAnInputWillBeOpenAgain() {
        LoadSimulation simulation = targets("0.02", null);
        Sender large = new Sender("s", 1000, 50_000);
        simulation.run(0.001, large);
        simulation.run(2);
        double seconds = (double) simulation.controller.nanosUntilOpen("s") / 1e9;

        simulation.run(seconds - 0.1);
        assertThat(simulation.run(0.001, large).count(REFUSED)).isOne();
        simulation.run(0.2);
        assertThat(simulation.run(0.001, large).count(REFUSED)).isZero();
    }
}
