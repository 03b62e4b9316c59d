package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.bucket4j.TimeMeter;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThrottleTest {
    @Test
    void afterOneBatchRowsPassAtTheRate() {
        AtomicLong nanos = new AtomicLong();
        TimeMeter clock = new TimeMeter() {
            @Override
            public long currentTimeNanos() {
                return nanos.get();
            }

            @Override
            public boolean isWallClockBased() {
                return false;
            }
        };
        Throttle throttle = new Throttle(
                new RunResources(1, 100, 1).limitedTo(500), clock, pause -> nanos.addAndGet(pause.toNanos()));

        IntStream.range(0, 51).forEach(batch -> throttle.pass(100));

        assertThat(Duration.ofNanos(nanos.get())).hasSeconds(10);
    }
}
