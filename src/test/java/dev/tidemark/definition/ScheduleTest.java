package dev.tidemark.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.plan.Definition;
import dev.tidemark.yaml.DefinitionReader;
import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
    private static Definition read(String schedule) {
        return DefinitionReader.read(
                "t.yaml",
                "streams: {s: {time: t, columns: {t: timestamp}}}\npipelines: {p: {from: s, schedule: {" + schedule
                        + "}}}",
                (pipeline, text, scope) -> null);
    }

    /** In 2026, Berlin skips from 02:00 to 03:00 on 29 March, and repeats 02:00 to 03:00 on 25 October. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            cron: 30 2 * * *, zone: Europe/Berlin    | 03-28T00:00 | 03-28T01:30 03-29T01:00 03-30T00:30
            cron: 30 2 * * *, zone: Europe/Berlin    | 10-24T00:30 | 10-25T00:30 10-26T01:30
            cron: 30 2 * * *, zone: Europe/Berlin    | 10-25T01:10 | 10-26T01:30
            cron: '0,30 2 * * *', zone: Europe/Berlin | 03-29T00:00 | 03-29T01:00 03-30T00:00
            cron: 30 * * * *, zone: Europe/Berlin    | 10-25T00:00 | 10-25T00:30 10-25T01:30 10-25T02:30
            cron: 0 * * * *, zone: Europe/Berlin     | 03-29T00:00 | 03-29T01:00 03-29T02:00
            cron: 0 9 * * mon                        | 01-01T00:00 | 01-05T09:00 01-12T09:00
            cron: '@daily', zone: Europe/Berlin      | 01-01T00:00 | 01-01T23:00 01-02T23:00
            cron: '@weekly'                          | 01-01T00:00 | 01-04T00:00 01-11T00:00
            cron: 0 9 * * sun-thu                    | 01-01T00:00 | 01-01T09:00 01-04T09:00 01-05T09:00
            cron: 0 9 * * Sat-Sun                    | 01-01T00:00 | 01-03T09:00 01-04T09:00 01-10T09:00
            cron: 0 9 * * 0-7                        | 01-02T00:00 | 01-02T09:00 01-03T09:00 01-04T09:00
            cron: 0 9 * * sun-sat/3                  | 01-01T00:00 | 01-03T09:00 01-04T09:00 01-07T09:00
            cron: 0 9 * * */7                        | 01-01T00:00 | 01-04T09:00 01-11T09:00
            cron: 0 */24 * * *                       | 01-01T00:00 | 01-02T00:00 01-03T00:00
            cron: '*/60 3-5/30 * * *'                | 01-01T00:00 | 01-01T03:00 01-02T03:00
            cron: 0 0 */31 jan-mar *                 | 01-01T00:00 | 02-01T00:00 03-01T00:00
            cron: 0 0 13 * fri                       | 01-08T00:00 | 01-09T00:00 01-13T00:00
            every: 15m                               | 01-01T00:07 | 01-01T00:15 01-01T00:30
            """)
    void firesOnceAcrossClockChanges(String schedule, String after, String firings) {
        Schedule.Timing timing =
                read(schedule).pipeline("p").runPolicy().schedule().timing();
        Instant now = Instant.parse("2026-" + after + ":00Z");

        for (String expected : firings.split(" ")) {
            now = timing.next(now);
            assertThat(now).isEqualTo("2026-" + expected + ":00Z");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cron: 0 2 * *",
                "cron: 0 25 * * *",
                "cron: 0 0 30 2 *",
                "cron: '-'",
                "cron: '@reboot'",
                "cron: 0 */0 * * *",
                "every: 1ms",
                "every: 1m, zone: UTC",
                "keep: 3"
            })
    void aScheduleThatCannotFireIsRefused(String schedule) {
        assertThatThrownBy(() -> read(schedule)).hasMessageContaining("has 1 error");
    }
}
