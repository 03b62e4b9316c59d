package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Client;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GuardTest {
    private static final String WRITE = "a-token-that-may-write";
    private static final String READ = "a-token-that-may-only-read";

    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void define() {
        bench.apply(Served.YAML);
    }

    @Test
    void anAddressThatIsNotLoopbackNeedsAToken() {
        assertThatThrownBy(() -> new AccessControl(new ServerOptions("0.0.0.0", 0, 0, 0, 1, Map.of())))
                .hasMessageContaining("needs a token");
        assertThatThrownBy(() ->
                        new AccessControl(new ServerOptions("0.0.0.0", 0, 0, 0, 1, Map.of("TIDEMARK_TOKEN", "short"))))
                .hasMessageContaining("16 or more");
    }

    @Test
    void aTokenGuardsAllButHealthAndAReadTokenCannotWrite() {
        Map<String, String> tokens = Map.of("TIDEMARK_TOKEN", WRITE, "TIDEMARK_READ_TOKEN", READ);
        try (Server server =
                Server.start(bench.application(), new ServerOptions(ServerOptions.LOOPBACK, 0, 0, 0, 1, tokens))) {
            Client client = new Client(server.url());

            client.get("/healthz").was(200);
            for (String path : List.of("/", "/metrics", "/v1/runs", "/v1/openapi.json", "/nowhere")) {
                client.get(path).was(401);
                client.get(path, "Authorization", "Bearer " + WRITE + "x").was(401);
            }
            client.get(
                            "/v1/runs",
                            "Authorization",
                            "Basic " + Base64.getEncoder().encodeToString(("any:" + READ).getBytes(UTF_8)))
                    .was(200);
            client.post(Served.ROWS, "text/csv", Served.csv("a", 1), "Authorization", "Bearer " + READ)
                    .was(403);
            client.post("/v1/pipelines/p/runs", "text/plain", "", "Authorization", "Bearer " + READ)
                    .was(403);
            client.post(Served.ROWS, "text/csv", Served.csv("b", 1), "Authorization", "Bearer " + WRITE)
                    .was(200);
        }
        assertThat(bench.rows("select id from tidemark_in.s")).containsExactly("b-0");
    }

    @Test
    void anotherSiteMayLinkToItAndNoMore() throws IOException {
        try (Server server = Server.start(bench.application(), ServerOptions.onPort(0));
                Socket socket = new Socket(
                        ServerOptions.LOOPBACK, URI.create(server.url()).getPort())) {
            Client client = new Client(server.url());

            client.post("/v1/pipelines/p/runs", "text/plain", "", "Origin", "https://elsewhere.example")
                    .was(403);
            client.post("/v1/pipelines/p/runs", "text/plain", "", "Origin", "null", "Sec-Fetch-Dest", "document")
                    .was(403);
            client.get("/v1/runs", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "script")
                    .was(403);
            client.get("/v1/runs", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
                    .was(200);
            client.get("/v1/runs", "Origin", server.url()).was(200);
            socket.getOutputStream()
                    .write("GET /v1/runs HTTP/1.1\r\nHost: rebound.example\r\nConnection: close\r\n\r\n"
                            .getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 403");
        }
        assertThat(bench.rows("select from tidemark.runs")).isEmpty();
    }
}
