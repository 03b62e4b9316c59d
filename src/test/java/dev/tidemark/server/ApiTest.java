package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.store.catalog.PipelineLock;
import dev.tidemark.testing.Client;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Workbench;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tools.jackson.databind.JsonNode;

class ApiTest {
    private static final String RUN = "/v1/pipelines/p/runs";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Server server;
    private Client client;

    @BeforeEach
    void serve() {
        server = Server.start(bench.application(), ServerOptions.onPort(0));
        client = new Client(server.url());
        client.post(Served.ROWS, "text/csv", "").was(404);
        bench.apply(Served.YAML);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private List<JsonNode> allPages(String path) {
        List<JsonNode> items = new ArrayList<>();
        for (String next = path; next != null; ) {
            JsonNode page = client.get(next).was(200).json();
            page.get("items").forEach(items::add);
            next = page.get("next").isNull() ? null : page.get("next").asString();
        }
        return items;
    }

    @Test
    void appendsInEachFormatAreCommittedWhenTheyAreAnswered() {
        client.post(Served.ROWS, "application/json", "[{\"id\": \"北\", \"at\": \"2026-01-01T00:00:00Z\", \"v\": 0.10}]")
                .was(200);
        client.post(
                        Served.ROWS,
                        "application/x-ndjson",
                        "{\"id\": \"b\", \"at\": \"2026-01-01T00:00:00Z\", \"v\": null}\n")
                .was(200);
        assertThat(client.post(Served.ROWS, "text/csv; charset=utf-8", Served.csv("c", 1))
                        .was(200)
                        .json()
                        .get("rows")
                        .asInt())
                .isOne();
        client.post("/v1/inputs/d/rows", "application/json", "{\"id\": \"b\", \"city\": \"Oslo\"}")
                .was(200);

        assertThat(bench.rows(
                        "select id, v, city from tidemark_in.s left join tidemark_in.d using (id) order by s._seq"))
                .containsExactly("北|0.10|", "b||Oslo", "c-0|1|");
    }

    @Test
    void badRowsAreNamedAndRefuseTheBatchUnlessTheyMayBeSetAside() {
        String rows = Served.csv("a", 1) + "b,soon,1\n";

        assertThat(client.post(Served.ROWS, "text/csv", rows)
                        .was(422)
                        .json()
                        .get("error")
                        .asString())
                .contains("body.csv:3", "column at", "'soon'", "quarantine=true");
        assertThat(bench.rows("select from tidemark_in.s")).isEmpty();
        assertThat(client.post(Served.ROWS + "?quarantine=true", "text/csv", rows)
                        .was(200)
                        .json()
                        .get("quarantined")
                        .asInt())
                .isOne();
    }

    @Test
    void aRepeatedKeyStoresNothingTwiceEvenInARace() {
        List<CompletableFuture<Client.Answer>> racers = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> client.post(Served.ROWS, "text/csv", Served.csv("a", 50), "Idempotency-Key", "k'1"),
                        work -> new Thread(work).start()))
                .limit(6)
                .toList();

        List<JsonNode> answers =
                racers.stream().map(racer -> racer.join().was(200).json()).toList();

        assertThat(answers)
                .allMatch(answer -> answer.get("rows").asInt() == 50)
                .filteredOn(answer -> !answer.get("repeated").asBoolean())
                .hasSize(1);
        client.post(Served.ROWS, "text/csv", Served.csv("other", 50), "Idempotency-Key", "k'1")
                .was(422);
        assertThat(bench.value("select count(*) from tidemark_in.s")).isEqualTo("50");
    }

    @Test
    void aBatchThatIsSentAgainAfterAnErasureBringsNothingBack() {
        bench.apply(Served.YAML.replace("    id: id\n", "    id: id\n    personal: {subject: id}\n"));
        client.post(Served.ROWS, "text/csv", Served.csv("a", 2), "Idempotency-Key", "k")
                .was(200);
        bench.run();
        bench.tidemark("erase", "id=a-1").succeeded();

        assertThat(client.post(Served.ROWS, "text/csv", Served.csv("a", 2), "Idempotency-Key", "k")
                        .was(200)
                        .json()
                        .get("repeated")
                        .asBoolean())
                .isTrue();

        assertThat(bench.rows("select left(id, 7) from tidemark_in.s order by 1"))
                .containsExactly("a-0", "erased-");
        assertThat(bench.value("select content_hash from tidemark_store.idempotency_keys"))
                .isEmpty();
        assertThat(client.get("/runs/1").was(200).body()).contains("erasure 1");
    }

    @Test
    void wrongRequestsGetTheirStatusAndAMessage() throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(Served.csv("a", 1).getBytes(UTF_8));
        }

        assertThat(client.post("/v1/inputs/z/rows", "text/csv", "").was(404).body())
                .contains("no stream or dimension");
        client.post(Served.ROWS, "text/plain", Served.csv("a", 1)).was(415);
        client.post(Served.ROWS, "text/csv", packed.toByteArray()).was(422);
        client.post(Served.ROWS, "text/csv", new byte[Body.LARGEST + 1]).was(413);
        assertThat(client.get("/v1/runs?limt=1").was(400).body()).contains("Did you mean 'limit'?");
        client.get("/v1/runs?limit=0").was(400);
        client.get("/v1/runs/7").was(404);
        client.post("/v1/pipelines/q/runs", "text/plain", "").was(404);
        assertThat(client.get("/v1/sql").was(404).json().has("error")).isTrue();
        try (PipelineLock held = PipelineLock.take(bench.database(), "p")) {
            client.post(RUN, "text/plain", "").was(409);
        }
    }

    @Test
    void runsAreStartedAndTheirResultsReadInPages() {
        client.post(Served.ROWS, "text/csv", Served.csv("a", 7)).was(200);
        String first = client.post(RUN, "text/plain", "").was(202).header("Location");
        Processes.await(
                "the run has ended",
                () -> client.get(first).json().get("status").asString().equals("succeeded"));
        client.post(Served.ROWS, "text/csv", Served.csv("b", 3)).was(200);
        assertThat(client.post(RUN + "?wait=true&finish=true", "text/plain", "")
                        .was(200)
                        .json()
                        .get("rows")
                        .asInt())
                .isEqualTo(10);

        assertThat(allPages("/v1/runs?limit=1&pipeline=p"))
                .extracting(run -> run.get("run_id").asInt())
                .containsExactly(2, 1);
        assertThat(allPages("/v1/runs/current/windows?limit=3"))
                .extracting(row -> row.get("total").asInt())
                .containsExactly(2, 2, 2, 1, 1, 1, 1);
        assertThat(allPages("/v1/runs/2/corrections?limit=3"))
                .extracting(row -> row.get("_event_id").asString())
                .containsExactly("b-0", "b-1", "b-2");
        assertThat(allPages("/v1/runs/previous/diff/current?limit=2"))
                .hasSize(3)
                .allMatch(row -> row.at("/_causes/0").asString().equals("new_event"));
        assertThat(client.get("/v1/runs/2/manifest").was(200).json())
                .isEqualTo(bench.tidemark("manifest", "2").json());
        assertThat(client.metric("tidemark_pipeline_rows{outcome=\"accepted\"")).isEqualTo(10);
        assertThat(client.metric("tidemark_pipeline_watermark_timestamp_seconds"))
                .isEqualTo(360);
        assertThat(client.metric("tidemark_append_rows_total{input=\"s\",outcome=\"stored\""))
                .isEqualTo(10);
    }

    @Test
    void pagesStayWithTheirRunWhenAnotherBecomesCurrent() {
        client.post(Served.ROWS, "text/csv", Served.csv("a", 4)).was(200);
        bench.run();
        String next = client.get("/v1/runs/current/windows?limit=2")
                .json()
                .get("next")
                .asString();
        client.post(Served.ROWS, "text/csv", Served.csv("b", 4)).was(200);
        bench.run();

        assertThat(allPages(next)).extracting(row -> row.get("total").asInt()).containsExactly(1, 1);
        assertThat(
                        bench.rows(
                                "select run_id, stream, extract(epoch from mark)::int, rows from tidemark.sources where holds_watermark order by 1"))
                .containsExactly("1|s|180|4", "2|s|180|8");
    }

    @Test
    void aBodyIsUtf8UnlessItsCharsetSaysOtherwise() {
        bench.apply(Served.YAML.replace("d: {key", "d: {file: {encoding: windows-1252}, key"));
        client.post("/v1/inputs/d/rows", "text/csv", "id,city\na,Zürich\n").was(200);
        client.post(
                        "/v1/inputs/d/rows",
                        "text/csv; charset=ISO-8859-1",
                        "id,city\nb,Zürich\n".getBytes(StandardCharsets.ISO_8859_1))
                .was(200);
        client.post("/v1/inputs/d/rows", "text/csv; charset=runes", "id,city\n").was(415);
        assertThat(bench.rows("select city from tidemark_in.d")).containsExactly("Zürich", "Zürich");
    }

    @Test
    void everyDocumentedRouteAndMetricExists() throws IOException {
        client.post(Served.ROWS, "text/csv", Served.csv("a", 2)).was(200);
        client.post(RUN + "?wait=true", "text/plain", "").was(200);

        client.get("/v1/openapi.json").was(200).json().get("paths").properties().forEach(route -> {
            String path = route.getKey()
                    .replace("inputs/{name}", "inputs/s")
                    .replace("{name}/runs", "p/runs?wait=true")
                    .replace("{name}", "p")
                    .replaceAll("\\{\\w+}", "1");
            (route.getValue().has("get") ? client.get(path) : client.post(path, "text/csv", Served.csv("b", 1)))
                    .was(200);
        });
        // LoadTargetsTest covers the metrics that need a target.
        String metrics = client.get("/metrics").body();
        assertThat(Pattern.compile(
                                "`(tidemark_(append|pipeline)_(?!deferred|rate_|burst_|target_|allowed_|recent_)\\w+)")
                        .matcher(Files.readString(Path.of("docs/service.md")))
                        .results())
                .hasSizeGreaterThan(10)
                .allSatisfy(name -> assertThat(metrics).contains("\n" + name.group(1)));
    }
}
