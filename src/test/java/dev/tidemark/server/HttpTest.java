package dev.tidemark.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Client;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients that are slow, send too much, or ask only for headers. */
class HttpTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    private Server server;

    @BeforeEach
    void serve() {
        bench.apply(Served.YAML);
        server = Server.start(bench.application(), new ServerOptions(ServerOptions.LOOPBACK, 0, 0, 0, 0, Map.of()));
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private Socket begin(String request, String headers) throws IOException {
        Socket socket =
                new Socket(ServerOptions.LOOPBACK, URI.create(server.url()).getPort());
        send(socket, request + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\n" + headers + "\r\n");
        return socket;
    }

    private static void send(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    private static String chunk(String text) {
        return Integer.toHexString(text.length()) + "\r\n" + text + "\r\n";
    }

    private static String status(Socket socket) throws IOException {
        try (socket) {
            return new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8).split(" ")[1];
        }
    }

    @Test
    void slowUploadsHoldUpNoOther() throws IOException {
        List<Socket> slow = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            slow.add(begin("POST " + Served.ROWS, "Transfer-Encoding: chunked\r\n"));
            send(slow.get(i), chunk(Served.csv("slow" + i, i % 2 == 0 ? 1 : 3000)));
        }

        new Client(server.url())
                .post(Served.ROWS, "text/csv", Served.csv("quick", 1))
                .was(200);

        for (Socket socket : slow) {
            send(socket, chunk(""));
            assertThat(status(socket)).isEqualTo("200");
        }
        assertThat(bench.value("select count(*) from tidemark_in.s")).isEqualTo("60021");
    }

    @Test
    void aBodyFarOverTheLimitIsAnswered() throws IOException {
        String body = "x".repeat(40 << 20);
        Socket declared = begin("POST " + Served.ROWS, "Content-Length: " + body.length() + "\r\n");
        send(declared, body);
        Socket chunked = begin("POST " + Served.ROWS, "Transfer-Encoding: chunked\r\n");
        send(chunked, chunk(body) + chunk(""));
        Socket asking =
                begin("POST " + Served.ROWS, "Expect: 100-continue\r\nContent-Length: " + body.length() + "\r\n");

        assertThat(List.of(status(declared), status(chunked), status(asking))).containsOnly("413");
    }

    @Test
    void headAnswersAsGetDoes() throws IOException {
        bench.run();
        for (String path : List.of("/v1/runs/%s", "/v1/runs/%s/windows", "/runs/%s")) {
            assertThat(status(begin("HEAD " + path.formatted("1"), "")))
                    .as(path)
                    .isEqualTo("200");
            assertThat(status(begin("HEAD " + path.formatted("9"), "")))
                    .as(path)
                    .isEqualTo("404");
        }
    }
}
