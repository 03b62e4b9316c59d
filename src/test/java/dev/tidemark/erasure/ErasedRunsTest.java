package dev.tidemark.erasure;

import static dev.tidemark.erasure.Sales.HEADER;
import static dev.tidemark.erasure.Sales.YAML;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ErasedRunsTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    /** Each edit makes the pipeline store an erased column, or decide by one. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            finish: true     | finish: true                    | false
            from: s          | from: s\\n    where: amount > 0   | false
            select: [city]   | select: [city, name]            | true
            from: s          | from: s\\n    where: who <> 'x'   | true
            from: s          | from: s\\n    dedup: {by: [who]}  | true
            group_by: [city] | group_by: [city, who]           | true
            sum(amount)      | count_distinct(who)             | true
            id: id,          | id: who,                        | true
            id: id,          | id: id, source: who,            | true
            id: id,          | id: id, changes: true,          | true
            """)
    void onlyAPipelineThatUsesAnErasedColumnIsReplayed(String from, String to, boolean isReplayed) {
        Sales.start(bench, YAML.replace(from, to.replace("\\n", "\n")));
        bench.load("s", HEADER + "3,u7,seventh@example.com,4,2020-01-01\n1,u7,seventh@example.com,1.50,2020-01-01\n");
        bench.run();

        JsonNode done = bench.tidemark("erase", "who=u7", "--json").succeeded().json();

        assertThat(done.at("/runs/0/rebuilt_from").isNull()).isEqualTo(!isReplayed);
        assertThat(done.get("figures_changed").asBoolean()).isFalse();
        assertThat(People.leaks(bench, "eventh")).isEmpty();
        bench.load("s", HEADER + "4,u70,other@example.com,8,2020-01-01\n");
        assertThat(bench.run().out()).contains("continuing after the first 4");
        Sales.verifyAndRerunAll(bench);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sum(amount)      | count_distinct(email)
            sum(amount)      | sum(length(email))
            sum(amount)      | avg_exact(length(email))
            group_by: [city] | group_by: [email]
            group_by: [city] | derive: {initial: "left(who, 1)"}\\n    group_by: [initial]
            group_by: [city] | where: who like 'u%'
            group_by: [city] | where: email is not null
            personal: {subject: who, columns: [name]}, | zone: UTC,
            """)
    void aChangedFigureIsForetoldAndReported(String from, String to) {
        Sales.start(bench, YAML.replace(from, to.replace("\\n", "\n")));
        assertThat(bench.tidemark("erase", "who=u7", "--dry-run").succeeded().err())
                .contains("warning: p: ");

        assertThat(bench.tidemark("erase", "who=u7").succeeded().out()).contains("figures     CHANGED in run 1 of p");

        assertThat(bench.value("select figures_changed from tidemark.erasures")).isEqualTo("t");
        Sales.verifyAndRerunAll(bench);
    }

    @Test
    void whatWouldChangeARunForAnotherReasonIsRefused() {
        String function = "create or replace function f(t text) returns boolean language sql immutable return ";
        bench.rows(function + "true");
        Sales.start(
                bench,
                YAML.replace("id: id,", "id: id, source: who, sources: [u70],")
                        .replace("from: s", "from: s\n    where: f(who)"));

        bench.tidemark("erase", "who=u70").failed(2, "under 'sources'");
        bench.rows(function + "false");
        bench.tidemark("erase", "who=u7").failed(2, "Run 1 of p cannot be rebuilt as it was");

        assertThat(bench.value("select count(*) from tidemark.erasures")).isEqualTo("0");
    }

    @Test
    void aRestatedValueThatOneErasureSparesGoesWithTheNext() {
        bench.apply(YAML.replace("sum(amount)", "sum(amount), mail: last(email)"));
        for (String row : List.of(
                "1,u7,seventh@example.com,1,2020-01-01",
                "2,u7,seventh@example.com,1,2020-01-01",
                "3,u7,seventh@example.com,1," + Instant.now().truncatedTo(ChronoUnit.SECONDS))) {
            bench.load("s", HEADER + row + "\n");
            bench.run();
        }
        bench.tidemark("prune", "--keep", "1").succeeded();
        bench.tidemark("erase", "--older-than", "90d").succeeded();
        assertThat(People.leaks(bench, "eventh")).contains("tidemark_store.restatements");

        bench.tidemark("erase", "--older-than", "0s").succeeded();

        assertThat(People.leaks(bench, "eventh")).isEmpty();
    }

    @Test
    void aRestatementWithoutASubjectAndAChecksMeasureLoseTheirValues() {
        bench.apply("""
                streams:
                  s: {time: at, personal: {subject: who}, columns: {who: text, at: timestamp}}
                  r: {time: at, personal: {subject: who, columns: [pay]}, columns: {who: text, pay: integer, at: timestamp}}
                pipelines:
                  j: {from: s, join: {stream: r, match: [who], between: [0s, 1s], type: full, select: [pay]}, late: {allowed: 1d}, finish: true}
                  k: {from: j, window: {type: tumbling, size: 1d}, group_by: [who], aggregates: {most: max(pay)}, finish: true,
                      checks: {calm: {kind: restated, column: most, max: 0, severity: warn}}}
                """);
        for (String pay : List.of("1000000000000", "1987654000000")) {
            bench.load("s", "who,at\nu" + pay.charAt(1) + "0,2020-01-01\n");
            bench.load("r", "who,pay,at\nu7," + pay + ",2020-01-01\n");
            bench.run();
        }
        bench.tidemark("prune", "--keep", "1").succeeded();
        assertThat(People.leaks(bench, "987654000000"))
                .contains("tidemark_store.restatements", "tidemark_store.check_results");

        bench.tidemark("erase", "who=u7").succeeded();

        assertThat(People.leaks(bench, "987654000000")).isEmpty();
    }
}
