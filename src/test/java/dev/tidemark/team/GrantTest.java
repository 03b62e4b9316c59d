package dev.tidemark.team;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.definition.Column;
import dev.tidemark.store.Sql;
import dev.tidemark.store.schema.Regeneration;
import dev.tidemark.testing.Case;
import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class GrantTest {
    private final Workbench bench = new Workbench();

    /** Its name needs quoting. */
    private final String role = "Ana \"lyst; " + bench.name().substring(5, 20);

    private final String url = TestPostgres.urlAs("guest", bench.name())
            .replaceFirst("://guest", "://" + URLEncoder.encode(role, UTF_8).replace("+", "%20"));

    @BeforeEach
    void createRole() {
        TestPostgres.administer(
                "create role " + Sql.name(role) + " login password '" + TestPostgres.passwordOf("guest") + "'");
    }

    @AfterEach
    void dropRole() {
        bench.close();
        TestPostgres.administer("drop role " + Sql.name(role));
    }

    private Reply asRole(String... arguments) {
        return Reply.of(Map.of("TIDEMARK_DB", url), new byte[0], arguments);
    }

    private void assertSameAsOwner(String... arguments) {
        assertThat(asRole(arguments)).as(String.join(" ", arguments)).isEqualTo(bench.tidemark(arguments));
    }

    private List<String> held() {
        return bench.rows(
                "select type || ' ' || identity from pg_shdepend, pg_identify_object(classid, objid, objsubid) where refobjid = (select oid from pg_roles where rolname = "
                        + Sql.literal(role) + ") order by 1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "03-activity-moves",
                "08-check-ins",
                "12-table-join",
                "20-amended-orders",
                "21-roll-ups",
                "22-funnel",
                "23-meters"
            })
    void aReaderIsToldWhatTheOwnerIs(String name) {
        Case example = Case.named(name);
        bench.tidemark("grant", role, "--read").succeeded();
        example.apply(bench);
        for (int part = 0; part < 2; part++) {
            example.load(bench, part, 2);
            bench.run();
        }

        assertSameAsOwner("status", "--json");
        assertSameAsOwner("runs", "--json");
        for (String pipeline : bench.rows("select pipeline from tidemark.status")) {
            assertSameAsOwner("manifest", "current", "--pipeline", pipeline);
            assertSameAsOwner("diff", "previous", "current", "--pipeline", pipeline, "--events", "--json");
            assertSameAsOwner("export", pipeline, "diff");
            List<String> views = bench.rows(
                    "select viewname from pg_views where schemaname = 'tm_" + pipeline + "' and viewname !~ '_by_run'");
            views.forEach(view -> assertSameAsOwner("export", pipeline, view));
            if (views.contains("enriched")) {
                bench.rows("select _seq from tm_" + pipeline + ".enriched where _seq is not null order by 1 limit 3")
                        .forEach(seq -> assertSameAsOwner("explain", pipeline, "--seq", seq, "--json"));
            }
            if (views.contains("windows")) {
                assertWindowsAreExplained(pipeline);
            }
        }
    }

    private void assertWindowsAreExplained(String pipeline) {
        List<String> groups =
                bench.application().definition().pipeline(pipeline).windowing().orElseThrow().groupBy().stream()
                        .map(Column::name)
                        .toList();
        for (JsonNode window : bench.tidemark(
                        "sql", "select * from tm_" + pipeline + ".windows order by 1 limit 2", "--json")
                .json()) {
            assertSameAsOwner(Stream.concat(
                            Stream.of(
                                    "explain",
                                    pipeline,
                                    "--at",
                                    window.path("window_start").asString()),
                            groups.stream()
                                    .map(group -> "--group=" + group + "="
                                            + window.path(group).asString("")))
                    .toArray(String[]::new));
        }
    }

    @Test
    void aReaderOfOnePipelineSeesNothingElseThroughAppliesAndUpgrades() {
        Shop.run(bench);
        bench.tidemark("grant", role, "--read", "revenue").succeeded();
        bench.apply(Shop.YAML.replace("orders: count, revenue", "largest: max(amount), orders: count, revenue")
                + "  later: {from: orders}\n");
        bench.run();
        bench.database().run(Regeneration::run);

        assertThat(asRole("status").succeeded().out()).contains("revenue").doesNotContain("counts", "later");
        assertThat(asRole("explain", "revenue", "--event", "1").succeeded().out())
                .contains("amount=5", "city=Oslo");
        assertThat(asRole("explain", "revenue", "--event", "4").succeeded().out())
                .contains("filtered")
                .doesNotContain("-987");
        asRole("diff", "previous", "current", "--pipeline", "revenue").exited(1);
        asRole("export", "counts", "windows").failed(2, "may not read the pipeline counts", "tidemark grant");
        asRole("status", "counts").failed(2, "may not read the pipeline counts");
        asRole("run").exited(3);
        asRole("grant", role, "--read").failed(2, "Only the role that owns");
        List<String> readable = Queries.rows(
                url,
                "select oid::regclass from pg_class where oid >= 16384 and relkind in ('r', 'v') and has_table_privilege(oid, 'select')");
        assertThat(readable)
                .hasSizeGreaterThan(30)
                .allSatisfy(table -> assertThat(Queries.rows(url, "select t::text from " + table + " as t"))
                        .as(table)
                        .noneMatch(row -> row.matches("(?s).*(secret-owner|,-987,).*")));
        assertThat(
                        Queries.rows(
                                url,
                                "select oid::regclass from pg_class where oid >= 16384 and relkind in ('r', 'v') and has_table_privilege(oid, 'insert, update, delete, truncate')"))
                .isEmpty();
    }

    @Test
    void aTrailStopsAtAnUpstreamThatTheRoleMayNotRead() {
        Shop.run(bench);
        bench.load("orders", "order_id,shop,amount,placed_at\n6,a,1,2026-03-09T10:00Z\n");
        bench.run();
        bench.tidemark("grant", role, "--read", "monthly").succeeded();

        assertThat(asRole("explain", "monthly", "--at", "2026-03-02T00:00Z")
                        .succeeded()
                        .err())
                .contains("The trail stops at monthly");
        assertThat(asRole("diff", "previous", "current", "--pipeline", "monthly", "--events")
                        .exited(1)
                        .out())
                .contains("The events in revenue are not listed");
        asRole("explain", "monthly", "--event", "1").failed(2, "may not read the pipeline revenue");
    }

    @Test
    void aWriterAppendsToItsInputAlone() {
        bench.apply(Shop.YAML.replace("placed_at: timestamp}", "placed_at: timestamp, twice: {compute: amount * 2}}"));
        bench.tidemark("grant", role, "--write", "orders").succeeded();

        Queries.rows(url, "insert into tidemark_in.orders (order_id, amount, placed_at) values (1, 4, now())");

        bench.run();
        assertThat(bench.value("select twice from tm_counts.enriched")).isEqualTo("8");
        assertThat(held())
                .containsExactly("schema tidemark_in", "sequence tidemark_in._seq", "table tidemark_in.orders");
        assertThatThrownBy(() -> Queries.rows(url, "select * from tidemark_in.orders"))
                .hasMessageContaining("permission denied");
    }

    @Test
    void revokeUndoesEachPartAndAtLastEverything() {
        Shop.run(bench);
        asRole("status").failed(3, "tidemark grant");
        bench.tidemark("grant", role, "--read", "counts").succeeded();
        List<String> forCounts = held();
        bench.tidemark("grant", role, "--read", "--write", "orders", "shops").succeeded();

        Reply reply = bench.tidemark("revoke", role, "--read", "revenue", "monthly", "--write", "shops")
                .succeeded();
        assertThat(reply.out()).isEqualTo(role + " may read counts.\n" + role + " may write orders.\n");
        assertThat(reply.err()).contains("no longer gets pipelines that are added later");
        assertThat(bench.tidemark("revoke", role, "--read", "revenue")
                        .succeeded()
                        .err())
                .contains("nothing was revoked");
        bench.tidemark("revoke", role, "--write", "orders").succeeded();
        assertThat(held()).isEqualTo(forCounts);
        bench.tidemark("revoke", role).succeeded();
        bench.apply(Shop.YAML + "  later: {from: orders}\n");
        assertThat(held()).isEmpty();
        assertThat(bench.tidemark("grant", "--json").json()).isEmpty();
    }

    @Test
    void unknownNamesAreRefusedAndNothingIsGiven() {
        bench.apply(Shop.YAML);

        bench.tidemark("grant", "public", "--read").failed(2, "There is no role 'public'");
        bench.tidemark("grant", bench.name(), "--read").failed(2, "the owner's rights");
        bench.tidemark("grant", role, "--read", "revenu").failed(2, "Did you mean 'revenue'?");
        bench.tidemark("grant", role, "--read", "--write", "order").failed(2, "Did you mean 'orders'?");
        assertThat(held()).isEmpty();
    }
}
