package dev.tidemark.audit.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tidemark.definition.Micros;
import java.time.Instant;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plants clocks from seeds, and checks that they are found again. */
class EnvelopeTest {
    private static final long START = Micros.of(Instant.parse("2026-03-02T00:00:00Z"));
    private static final long HOUR = 3600 * Micros.SECOND;
    private static final int SEEDS = 300;

    /** A clock whose offset falls by its drift, and changes by {@code jump} after the share {@code resetAt} of the rows. */
    private record Planted(long offset, double drift, long jitter, int rows, double resetAt, long jump) {
        static final long PERIOD = 20 * Micros.SECOND;

        static Planted draw(SplittableRandom random, int rows, double resetAt) {
            long jitter = random.nextLong(10_000, 5 * Micros.SECOND);
            return new Planted(
                    random.nextLong(-HOUR, HOUR),
                    random.nextBoolean() ? 0 : random.nextDouble(-2e-4, 2e-4),
                    jitter,
                    rows,
                    resetAt,
                    random.nextLong(5 * jitter, HOUR) * (random.nextBoolean() ? 1 : -1));
        }

        long offsetAt(double row) {
            return offset - Math.round(drift * row * PERIOD) + (row >= resetAt * rows ? jump : 0);
        }

        /** Transit times are even or have a long tail. A share of the rows is dated 1970, or a year ahead. */
        LagSample sample(SplittableRandom random, double strays) {
            boolean hasTail = random.nextBoolean();
            LagSample sample = new LagSample();
            for (int row = 0; row < rows; row++) {
                long transit =
                        Math.round(jitter * (hasTail ? -Math.log(1 - random.nextDouble()) / 2.3 : random.nextDouble()));
                long arrival = START + row * PERIOD + transit;
                long stray = random.nextBoolean() ? arrival : -365 * Micros.DAY;
                sample.add(
                        arrival,
                        random.nextDouble() < strays ? stray : transit + offsetAt(row),
                        random.nextLong(),
                        4096);
            }
            return sample;
        }
    }

    @ParameterizedTest
    @CsvSource({"8,0,LOW", "25,0,LOW", "60,0,MEDIUM", "500,0,HIGH", "500,0.02,HIGH", "20000,0.02,HIGH"})
    void aSteadyClockIsFoundWithinItsJitter(int rows, double strays, ClockEstimate.Verdict usual) {
        int covered = 0;
        int asUsual = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Planted planted = Planted.draw(random, rows, 2);

            ClockEstimate estimate = Envelope.estimate(planted.sample(random, strays));

            assertThat(estimate.stretches()).as("%s", planted).hasSize(1);
            Stretch found = estimate.stretches().get(0);
            long error = Math.abs(found.offset() - planted.offsetAt(rows / 2.0));
            // So few rows show no drift, which then counts as jitter.
            assertThat(error)
                    .as("%s", planted)
                    .isLessThan(
                            planted.jitter() + (rows < 100 ? Math.abs(planted.offsetAt(rows) - planted.offset()) : 0));
            if (rows >= 500) {
                assertThat(found.lastOffset())
                        .as("%s", planted)
                        .isCloseTo(planted.offsetAt(rows), within(planted.jitter()));
                assertThat(found.drift())
                        .as("%s", planted)
                        .isCloseTo(planted.drift(), within((double) planted.jitter() / rows / Planted.PERIOD));
                assertThat(found.jitter()).as("%s", planted).isBetween(planted.jitter() / 2, planted.jitter() * 3 / 2);
            }
            covered += error <= found.margin() ? 1 : 0;
            asUsual += estimate.verdict() == usual ? 1 : 0;
        }
        assertThat(covered).as("offsets within their margin").isGreaterThan(SEEDS * 9 / 10);
        assertThat(asUsual).isGreaterThan(SEEDS * 9 / 10);
    }

    @Test
    void aResetIsFoundAndItsVersionsCorrectTheRowsOnBothSides() {
        for (int seed = 0; seed < SEEDS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Planted planted = Planted.draw(random, 2000, random.nextDouble(0.2, 0.8));

            ClockEstimate estimate = Envelope.estimate(planted.sample(random, 0));

            assertThat(estimate.stretches()).as("%s", planted).hasSize(2);
            NavigableMap<Long, Long> versions = estimate.versions();
            long wrong = IntStream.range(0, planted.rows())
                    .filter(row -> {
                        long offset = planted.offsetAt(row);
                        return Math.abs(versions.floorEntry(START + row * Planted.PERIOD - offset)
                                                .getValue()
                                        - offset)
                                > planted.jitter();
                    })
                    .count();
            assertThat(wrong)
                    .as("only times that the clock showed twice, in %s", planted)
                    .isLessThanOrEqualTo(Math.max(0, planted.jump()) / Planted.PERIOD + 2);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {HOUR, -HOUR})
    void aResetInTheLastRowsUnsettlesTheEstimate(long jump) {
        Planted planted = new Planted(0, 0, Micros.SECOND, 2000, 0.997, jump);

        assertThat(Envelope.estimate(planted.sample(new SplittableRandom(1), 0)).verdict())
                .isEqualTo(ClockEstimate.Verdict.UNSETTLED);
    }

    @Test
    void aClockThatStandsStillHasNoEstimate() {
        Planted planted = new Planted(0, -1, Micros.SECOND, 2000, 2, 0);

        assertThat(Envelope.estimate(planted.sample(new SplittableRandom(1), 0)).verdict())
                .isEqualTo(ClockEstimate.Verdict.ERRATIC);
    }
}
