package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs each file of {@code sql/} as it stands. */
class AnalystQueriesTest {
    private static final Path DEMO = Path.of("src/main/resources/dev/tidemark/demo");

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void everyQueryIsTestedHere() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("sql"))) {
            assertThat(files.map(file -> file.getFileName().toString().replace(".sql", "")))
                    .containsExactlyInAnyOrder(
                            "published_by",
                            "window_story",
                            "event_story",
                            "most_corrected_windows",
                            "lateness_by_source",
                            "rows_accounted_for",
                            "gaps_filled",
                            "running_totals",
                            "as_of_against_current_city");
        }
    }

    @Test
    void theQueriesOnTheFlights() throws IOException {
        Case flights = Case.named("11-flights");
        flights.apply(bench);
        flights.load(bench, 0, 1);
        bench.run("hourly");
        bench.load(
                "departures",
                "flight,airport,carrier,plane,delay_minutes,scheduled_at,departed_at\n"
                        + "next,JFK,B6,N228JB,0,2013-04-01T10:00:00Z,2013-04-01T10:00:00Z\n");

        assertThat(query("rows_accounted_for"))
                .containsExactly("accepted|27732", "late|241", "not in this run|1", "all stored rows|27974");
        assertThat(query("lateness_by_source"))
                .containsExactly(
                        "EWR|10053|2263|114|01:13:00|06:23:00",
                        "JFK|9512|1294|57|00:45:00|13:00:00",
                        "LGA|8408|1178|70|00:45:00|13:35:00");
        assertThat(query("most_corrected_windows"))
                .hasSize(10)
                .startsWith("2013-03-08 00:00:00+00|EWR|13|11|24", "2013-03-08 23:00:00+00|LGA|13|5|18");

        assertThat(query("window_story"))
                .hasSize(14)
                .endsWith(
                        "27901|event accepted|WN719-LGA-0331|2013-04-01 00:30:00+00|",
                        "27929|published initial||2013-04-01 01:10:00+00|9",
                        "27954|event accepted|FL354-LGA-0331|2013-04-01 01:15:00+00|",
                        "27954|published correction|FL354-LGA-0331|2013-04-01 01:15:00+00|10",
                        "27962|event accepted|UA1642-LGA-0331|2013-04-01 01:44:00+00|",
                        "27962|published correction|UA1642-LGA-0331|2013-04-01 01:44:00+00|11");
        assertThat(query("event_story"))
                .singleElement()
                .asString()
                .startsWith(
                        "27949|late|2013-03-31 22:55:00+00|2013-04-01 01:15:00+00|2013-03-31 22:00:00+00|9|2013-03-31 22:00:00+00|");

        List<String> filled = query("gaps_filled");
        long hours = Long.parseLong(
                bench.value(
                        "select (extract(epoch from max(window_start) - min(window_start)) / 3600)::int + 1 from tm_hourly.windows"));
        assertThat(filled).hasSize(3 * (int) hours).contains("2013-03-08 07:00:00+00|JFK|0");
        assertThat(filled.stream().filter(row -> !row.endsWith("|0")))
                .containsExactlyInAnyOrderElementsOf(
                        bench.rows("select window_start, airport, flights from tm_hourly.windows"));
        assertThat(query("running_totals")).isEqualTo(bench.rows("""
                with windows as materialized (table tm_hourly.windows)
                select w.window_start, w.airport, w.flights, sum(earlier.flights),
                       sum(earlier.flights) filter (where earlier.window_start >= w.window_end - interval '24 hours')
                from windows as w join windows as earlier on earlier.airport = w.airport and earlier.window_start <= w.window_start
                group by 1, 2, 3 order by 1, 2"""));

        // A run that ends at that arrival must have published the same.
        List<String> published = query("published_by");
        bench.run("hourly", "--until", "2013-03-08T18:00:00Z", "--promote");
        assertThat(published)
                .isNotEmpty()
                .isEqualTo(bench.rows("select window_start, airport, flights, _revision"
                        + " from tm_hourly.windows where _status <> 'pending' order by 1 desc, 2"));
    }

    @Test
    void theQueryOnTheDemo() throws IOException {
        bench.apply(Files.readString(DEMO.resolve("tidemark.yaml")));
        bench.load("activities", Files.readString(DEMO.resolve("activities.csv")));
        bench.load("signups", Files.readString(DEMO.resolve("signups.csv")));
        bench.run();

        assertThat(query("as_of_against_current_city"))
                .containsExactly("Bergen|Bergen|2|25.00", "Oslo|Bergen|1|12.50", "Oslo|Oslo|1|5.00");
    }

    private List<String> query(String name) throws IOException {
        return bench.rows(Files.readString(Path.of("sql", name + ".sql")));
    }
}
