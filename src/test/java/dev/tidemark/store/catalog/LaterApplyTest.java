package dev.tidemark.store.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaterApplyTest {
    private static final String FIRST = """
            streams:
              s: {id: id, time: at, columns: {id: text, at: timestamp, v: integer}}
            pipelines:
              p:
                from: s
                window: {type: tumbling, size: 1m}
                aggregates: {n: count, total: sum(v)}
                late: {allowed: 0s}
            """;

    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void runOnce() {
        bench.apply(FIRST);
        bench.load("s", "id,at,v\na,2026-01-01,5\n");
        bench.run();
    }

    @Test
    void anAnalystsViewOutlivesEveryChangeAndOldRunsKeepTheirDefinition() {
        bench.rows("create view public.report as select n, total from tm_p.windows");

        Reply reply = bench.apply(FIRST.replace("v: integer", "city: text")
                .replace("total: sum(v)}", "cities: count(city)}\n    group_by: [city]"));
        assertThat(reply.out()).contains("added column s.city", "retired column s.v", "changed p.group_by");
        assertThat(bench.rows("table report")).containsExactly("1|5");
        bench.load("s", "id,at,city\nb,2026-01-01,Oslo\n");

        assertThat(bench.run().out()).contains("the definition has changed");
        assertThat(bench.rows("table report")).containsExactly("1|", "1|");
        assertThat(bench.rows("select _run_id, id, v, city from tm_p.enriched_by_run order by 1, 2"))
                .containsExactly("1|a|5|", "2|a||", "2|b||Oslo");
        bench.tidemark("rerun", "1").succeeded();

        bench.apply(FIRST);
        bench.run();
        assertThat(bench.rows("table report")).containsExactly("2|5");
    }

    @Test
    void whatIsLeftOutIsRetiredAndKept() {
        Reply reply = bench.apply("streams: {t: {time: at, columns: {at: timestamp}}}\npipelines: {q: {from: t}}");

        assertThat(reply.out()).contains("retired stream s", "retired pipeline p");
        assertThat(bench.rows("select total from tm_p.windows")).containsExactly("5");
        bench.tidemark("rerun", "1").succeeded();
        bench.tidemark("run", "p").failed(2, "no pipeline 'p'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            v: integer     | v: decimal           | s.v is stored as integer
            id: id, time   | id: v, time          | s.id is stored with the role 'id'
            time: at,      | time: at, arrival: at, | cannot take the role 'time and arrival'
            total: sum(v)  | total: max(id)       | tm_p.windows.total is numeric and cannot become text
            """)
    void aChangeThatWouldBreakWhatIsStoredIsRefusedWhole(String old, String changed, String why) {
        String alsoAdds =
                FIRST.replace(old, changed).replace("streams:", "streams:\n  t: {time: at, columns: {at: timestamp}}");

        bench.tryApply(alsoAdds).failed(2, why, "nothing was changed");

        assertThat(bench.value("select count(*), to_regclass('tidemark_in.t') from tidemark_store.definitions"))
                .isEqualTo("1|");
    }

    @Test
    void anApplyWaitsItsTurnBehindAReaderWithoutStallingRuns() throws SQLException {
        try (Connection analyst = Queries.connect(bench.url())) {
            analyst.setAutoCommit(false);
            Queries.rows(analyst, "table tm_p.windows");
            CompletableFuture<Reply> apply =
                    CompletableFuture.supplyAsync(() -> bench.tryApply(FIRST.replace("n: count", "m: count")));

            bench.run();
            assertThat(bench.rows("select n from tm_p.windows")).containsExactly("1");
            assertThat(apply).isNotDone();
            analyst.commit();
            apply.join().succeeded();
        }
    }

    @Test
    void everyViewAndColumnHasAComment() {
        String columns =
                "select count(*) filter (where col_description(attrelid, attnum) is null or obj_description(attrelid, 'pg_class') is null),"
                        + " count(*) > 100 from pg_attribute join pg_class c on c.oid = attrelid where relkind = 'v' and relnamespace = 'tm_p'::regnamespace";

        assertThat(bench.value(columns)).isEqualTo("0|t");
    }
}
