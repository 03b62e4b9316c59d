package dev.tidemark.server.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TunePageTest {
    @RegisterExtension
    @Order(1)
    final Workbench bench = new Workbench();

    @RegisterExtension
    @Order(2)
    final Site site = new Site(bench);

    @Test
    void aMistakeKeepsTheForm() {
        Signups.replay(bench);

        assertThat(page(400, "delay=0s,%3Cb%3Esoon&allowed=1h&idle=5m"))
                .contains(
                        "<p class=\"notice\" role=\"alert\">",
                        "is no duration",
                        "value=\"1h\"",
                        "value=\"5m\"",
                        "value=\"0s,&lt;b")
                .doesNotContain("<b>");
        assertThat(page(400, "idle=1m,2m,3m")).contains("role=\"alert\"", "at most 2 values of idle");
        assertThat(page(200, "delay=0s")).doesNotContain("role=\"alert\"");
    }

    @Test
    void aSilentSourceIsNamedAndItsTrialsAreNotCharted() {
        bench.apply("""
                streams:
                  taps:
                    {time: at, arrival: at, source: gate, sources: [north, <i>south], columns: {gate: text, at: timestamp}}
                pipelines:
                  by_city: {from: taps, sort: true}
                """);
        bench.rows(
                "insert into tidemark_in.taps (gate, at) select 'north', to_timestamp(i * 10) from generate_series(1, 500) as i");

        assertThat(page(200, "delay=0s"))
                .contains("while taps/&lt;i&gt;south sent nothing", "allowed: 0s, idle: 1m.", "Rows refused, idle 1m")
                .doesNotContain("Rows refused, idle forever");
    }

    private String page(int status, String query) {
        return site.page(status, "/pipelines/by_city/tune?replay=on&" + query);
    }
}
