package dev.tidemark.server.page;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.server.Server;
import dev.tidemark.server.ServerOptions;
import dev.tidemark.testing.Workbench;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TunePageTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void aMistakeKeepsTheForm() {
        Signups.replay(bench);

        assertThat(page("delay=0s,%3Cb%3Esoon&allowed=1h&idle=5m"))
                .contains(
                        "<p class=\"notice\" role=\"alert\">",
                        "is no duration",
                        "value=\"1h\"",
                        "value=\"5m\"",
                        "value=\"0s,&lt;b")
                .doesNotContain("<b>");
        assertThat(page("idle=1m,2m,3m")).contains("role=\"alert\"", "at most 2 values of idle");
        assertThat(page("delay=0s")).doesNotContain("role=\"alert\"");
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

        assertThat(page("delay=0s"))
                .contains("while taps/&lt;i&gt;south sent nothing", "allowed: 0s, idle: 1m.", "Rows refused, idle 1m")
                .doesNotContain("Rows refused, idle forever");
    }

    private String page(String query) {
        try (Server server = Server.start(bench.application(), ServerOptions.onPort(0))) {
            URI address = URI.create(server.url() + "/pipelines/by_city/tune?replay=on&" + query);
            return HttpClient.newHttpClient()
                    .sendAsync(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString())
                    .join()
                    .body();
        }
    }
}
