package dev.tidemark.team;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.server.Server;
import dev.tidemark.server.ServerOptions;
import dev.tidemark.testing.Client;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** One definition that several teams keep. */
class SharedDefinitionTest {
    private static final String INPUTS = Shop.YAML.substring(0, Shop.YAML.indexOf("pipelines:"));
    private static final String PIPELINES = Shop.YAML.substring(INPUTS.length());

    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void splittingADefinitionIntoFilesChangesNothing() {
        Shop.run(bench);
        bench.file("teams/sales/pipelines.yaml", PIPELINES);

        assertThat(bench.apply("include: ['teams/**/*.yaml']\n" + INPUTS).out()).contains("nothing changed");
        assertThat(bench.tidemark("status", "--json").json().findValues("definition_changed"))
                .hasSize(3)
                .noneMatch(JsonNode::asBoolean);
        bench.tidemark("rerun", "1").succeeded();
    }

    @Test
    void errorsNameTheirOwnFileAndLine() {
        bench.file("teams/a.yaml", PIPELINES.replace("group_by: [city]", "group_by: [citty]"));
        bench.tryApply("include: teams/*.yaml\n" + INPUTS).failed(2, "teams/a.yaml:7: ", "Did you mean 'city'?");

        bench.file("teams/b.yaml", "project: other\npipelines:\n  counts: {from: orders}\n");
        bench.tryApply("include: [teams/*.yaml, none/*.yaml]\n" + INPUTS)
                .failed(
                        2,
                        "tidemark.yaml:1: no file matches 'none/*.yaml'",
                        "b.yaml:1: this file is of the project 'other'",
                        "b.yaml:3: 'counts' is declared at",
                        "a.yaml:14 too");
    }

    @Test
    void aDatabaseRefusesAnotherProject() {
        bench.apply(Shop.YAML);

        bench.tryApply(Shop.YAML.replace("project: shop", "project: other"))
                .failed(2, "belongs to the project 'shop'", "is of 'other'");
        bench.tryApply(Shop.YAML.replace("project: shop\n", "")).failed(2, "names no project");
        assertThat(bench.value("select count(*) from tidemark_store.definitions"))
                .isEqualTo("1");
        bench.tidemark(
                        "apply",
                        "--change-project",
                        bench.file("other.yaml", Shop.YAML.replace("project: shop", "project: other")))
                .succeeded();
        bench.tryApply(Shop.YAML).failed(2, "belongs to the project 'other'");
    }

    @Test
    void aRetiredPipelineIsWarnedOfAndListedAsStale() {
        Shop.run(bench);

        assertThat(bench.apply(Shop.YAML.substring(0, Shop.YAML.indexOf("  counts:")))
                        .err())
                .contains("warning: ", "counts");

        assertThat(bench.tidemark("status").succeeded().out()).contains("counts: STALE; its views still show run 3");
        assertThat(bench.tidemark("status", "--json")
                        .json()
                        .findValues("is_stale")
                        .toString())
                .isEqualTo("[false, false, true]");
        bench.apply(Shop.YAML);
        assertThat(bench.tidemark("status").out()).doesNotContain("STALE");
    }

    @Test
    void aRunCanLeaveItsSourcesAlone() {
        bench.rows("create table public.source as select 1 as n, now() as at");
        bench.apply("""
        streams:
          ticks: {time: at, capture: {table: public.source, cursor: n, overlap: 0}, columns: {n: integer, at: timestamp}}
        pipelines: {all: {from: ticks}}
        """);

        bench.run("--no-capture");
        assertThat(bench.value("select count(*) from tm_all.trace")).isEqualTo("0");
        bench.run();
        assertThat(bench.value("select count(*) from tm_all.trace")).isEqualTo("1");
    }

    @Test
    void descriptionsReachCommentsAndPagesAndCostNoReplay() {
        Shop.run(bench);
        String described = Shop.YAML
                .replace("    id: order_id\n", "    id: order_id\n    description: What was sold\n")
                .replace("amount: decimal", "amount: {type: decimal, description: Net of tax}")
                .replace("city: text", "city: {type: text, description: Where it is}")
                .replace("    where:", "    description: The day's <takings>\n    where:")
                .replace("revenue: sum(amount)", "revenue: {compute: sum(amount), description: In kroner}");

        bench.apply(described);

        assertThat(bench.value("select obj_description('tidemark_in.orders'::regclass)"))
                .startsWith("What was sold");
        assertThat(bench.value("select obj_description('tm_revenue.windows'::regclass)"))
                .startsWith("The day's <takings>");
        assertThat(comment("tidemark_in.orders", "amount")).startsWith("Net of tax");
        assertThat(comment("tm_revenue.enriched", "amount")).startsWith("Net of tax");
        assertThat(comment("tm_revenue.windows", "city")).startsWith("Where it is");
        assertThat(comment("tm_revenue.windows_by_run", "revenue")).startsWith("In kroner");
        assertThat(bench.tidemark("status", "--json").json().findValues("definition_changed"))
                .hasSize(3)
                .noneMatch(JsonNode::asBoolean);

        try (Server server = Server.start(bench.application(), ServerOptions.onPort(0))) {
            Client client = new Client(server.url());
            assertThat(client.get("/").was(200).body()).contains("&lt;takings&gt;");
            assertThat(client.get("/pipelines/revenue").was(200).body())
                    .contains("&lt;takings&gt;", "In kroner", "Where it is", "What was sold");
        }
        bench.apply(Shop.YAML);
        assertThat(comment("tm_revenue.windows", "revenue")).doesNotContain("kroner");
        assertThat(comment("tidemark_in.orders", "amount")).doesNotContain("tax");
    }

    private String comment(String view, String column) {
        return bench.value("select coalesce(col_description(attrelid, attnum), '') from pg_attribute where attrelid = '"
                + view + "'::regclass and attname = '" + column + "'");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "group_by: [city] | group_by: [upper(city)] | 'derive'",
                "time: placed_at | time: placed_at + interval '1h' | 'compute'",
                "amount: decimal | amount: order_id * 2 | compute",
                "revenue: sum(amount) | revenue: sum(amount) / count(*) | 'metrics'",
                "select: [city] | select: [lower(city)] | 'derive'"
            })
    void anExpressionInPlaceOfANamePointsToTheKeyThatTakesOne(String name, String expression, String key) {
        Reply reply = bench.tryApply(Shop.YAML.replace(name, expression));

        reply.failed(2, key);
        assertThat(reply.err()).doesNotContain("Did you mean", " errors;");
    }

    @Test
    void bashCompletesCommandsAndOptions() throws IOException {
        String script = bench.file(
                "completion.bash", bench.tidemark("completion").succeeded().out());
        String complete =
                "source \"$0\"; COMP_WORDS=(tidemark \"$@\"); COMP_CWORD=$#; COMP_LINE=${COMP_WORDS[*]}; _complete_tidemark; echo \"${COMPREPLY[*]}\"";

        assertThat(Processes.finish(new ProcessBuilder("bash", "-c", complete, script, "pla").start())
                        .out())
                .isEqualTo("plan\n");
        assertThat(Processes.finish(new ProcessBuilder("bash", "-c", complete, script, "run", "--no-").start())
                        .out())
                .isEqualTo("--no-capture\n");
    }
}
