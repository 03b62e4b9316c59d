package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Few rows with large values, in a heap that cannot hold them all. */
class LargeValuesTest {
    private static final String INPUTS = """
            streams: {s: {time: at, columns: {k: integer, at: timestamp}}}
            dimensions: {d: {key: [k], columns: {k: integer, body: text}}}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Reply inSmallHeap(String... arguments) {
        return Processes.finish(Processes.start(Map.of("TIDEMARK_DB", bench.url()), List.of("-Xmx96m"), arguments))
                .succeeded();
    }

    @Test
    void mayBeDerivedAndKeptByAggregates() {
        bench.apply(INPUTS + """
                pipelines:
                  p:
                    from: s
                    derive: {body: "repeat('x', 100000) || k"}
                    window: {type: tumbling, size: 1d}
                    group_by: [k]
                    late: {allowed: 0s}
                    aggregates: {kinds: count_distinct(body)}
                """);
        bench.rows("insert into tidemark_in.s select g, now() from generate_series(1, 1000) as g");

        inSmallHeap("run");

        assertThat(bench.value("select sum(kinds) from tm_p.windows")).isEqualTo("1000");
    }

    @Test
    void mayBeLookedUpAndExported() throws IOException {
        bench.apply(INPUTS + "pipelines: {p: {from: s, lookups: [{dimension: d, select: [body]}]}}");
        bench.rows(
                "insert into tidemark_in.d values (1, repeat('x', 100000)); insert into tidemark_in.s select 1, now() from generate_series(1, 1100)");
        Path file = bench.folder().resolve("enriched.csv");

        inSmallHeap("run");
        inSmallHeap("export", "p", "enriched", "--output", file.toString());

        assertThat(Files.size(file)).isGreaterThan(1100L * 100_000);
    }
}
