package dev.tidemark.server.page;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.server.Server;
import dev.tidemark.server.ServerOptions;
import dev.tidemark.testing.Workbench;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The pages of a workbench's database, read without a browser. As an extension, it lasts for one test. */
final class Site implements BeforeEachCallback, AfterEachCallback {
    private static final HttpClient CLIENT = HttpClient.newHttpClient();

    private final Workbench bench;
    private Server server;

    Site(Workbench bench) {
        this.bench = bench;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        server = Server.start(bench.application(), ServerOptions.onPort(0));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        server.close();
    }

    String url() {
        return server.url();
    }

    /** The rows of a page's table, with a bar between cells. */
    List<String> rows(String path, String table) {
        return matches(table(path, table), "(?s)<tr>(.*?)</tr>").stream()
                .map(row -> matches(row, "(?s)<td[^>]*>(.*?)</td>").stream()
                        .map(cell -> unescape(cell.replaceAll("<[^>]*>", "").strip()))
                        .collect(joining("|")))
                .toList();
    }

    /** The addresses that a table links to and that contain some text, without their fragments. */
    List<String> links(String path, String table, String part) {
        return matches(table(path, table), "href=\"([^\"#]+)").stream()
                .map(Site::unescape)
                .filter(link -> link.contains(part))
                .distinct()
                .toList();
    }

    private String table(String path, String id) {
        return String.join(
                "", matches(page(200, path), "(?s)<div class=\"table\" id=\"" + id + "\".*?<tbody>(.*?)</tbody>"));
    }

    private static String unescape(String html) {
        return StringEscapeUtils.unescapeHtml4(html);
    }

    static List<String> matches(String html, String pattern) {
        return Pattern.compile(pattern)
                .matcher(html)
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    String page(int status, String path) {
        HttpResponse<String> response = CLIENT.sendAsync(
                        HttpRequest.newBuilder(URI.create(server.url() + path)).build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(response.statusCode()).as("%s%n%s", path, response.body()).isEqualTo(status);
        assertThat(response.headers().firstValue("Content-Type").orElseThrow()).startsWith("text/html");
        return response.body();
    }
}
