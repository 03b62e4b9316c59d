package dev.tidemark.engine.join;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TimeOrderedTest {
    @Test
    void agreesWithASortedListOverManyBlocksAndEqualTimes() {
        Random random = new Random(1);
        TimeOrdered<Long> ordered = new TimeOrdered<>();
        List<Long> expected = new ArrayList<>();
        for (int step = 0; step < 4000; step++) {
            long time = step % 2 == 0 ? 100 : random.nextInt(200);
            ordered.add(time, time);
            expected.add(time);
            Collections.sort(expected);
            if (step % 5 == 4) {
                assertThat(ordered.firstTime()).isEqualTo(ordered.removeFirst()).isEqualTo(expected.remove(0));
            }
            long low = random.nextInt(200);
            long high = low + random.nextInt(3);
            List<Long> found = new ArrayList<>();
            ordered.forEachBetween(low, high, found::add);
            assertThat(found)
                    .isEqualTo(expected.stream()
                            .filter(each -> low <= each && each <= high)
                            .toList());
        }
        expected.forEach(time -> assertThat(ordered.removeFirst()).isEqualTo(time));
        assertThat(ordered.isEmpty()).isTrue();
    }
}
