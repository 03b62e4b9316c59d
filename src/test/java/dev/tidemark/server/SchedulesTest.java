package dev.tidemark.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Client;
import dev.tidemark.testing.Processes;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SchedulesTest {
    private static final String YEARLY = Served.YAML + "    schedule: {cron: '0 2 1 1 *', keep: 1}\n";
    private static final String MISSED =
            "update tidemark_store.firings set execution_time = now() - interval '3 years'";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private Server serve() {
        return Server.start(bench.application(), ServerOptions.onPort(0));
    }

    private void awaitNextFiring() {
        Processes.await(
                "a firing is ahead",
                () -> !bench.rows("select from tidemark_store.firings where execution_time > now() and not picked")
                        .isEmpty());
    }

    private static double firings(String outcome, Server... servers) {
        return Stream.of(servers)
                .mapToDouble(server -> new Client(server.url()).metric("tidemark_firings_total{outcome=\"" + outcome))
                .sum();
    }

    @Test
    void firingsMissedInDowntimeBecomeOneAmongTwoServersAndOnlyNewsMakesARun() {
        bench.apply(YEARLY);
        bench.load("s", Served.csv("a", 3));
        serve().close();
        bench.rows(MISSED);

        try (Server one = serve();
                Server other = serve()) {
            awaitNextFiring();
            assertThat(firings("", one, other)).isOne();
            assertThat(bench.rows("select rows, is_current from tidemark.runs")).containsExactly("3|t");

            bench.rows(MISSED);
            awaitNextFiring();
            assertThat(firings("unchanged", one, other)).isOne();

            bench.load("s", Served.csv("b", 1));
            bench.rows(MISSED);
            awaitNextFiring();
            assertThat(bench.rows("select rows, is_pruned from tidemark.runs order by run_id"))
                    .containsExactly("3|t", "4|f");
        }
    }

    @Test
    void anApplyStartsChangesAndEndsAScheduleWithoutARestart() {
        bench.rows("create table public.source as select 'a' as id, now() as at, 1 as v");
        String captured = Served.YAML.replace(
                "    id: id\n", "    id: id\n    capture: {table: source, cursor: at, overlap: 1m}\n");
        try (Server server = serve()) {
            bench.apply(captured + "    schedule: {cron: '0 2 1 1 *'}\n");
            awaitNextFiring();

            bench.apply(captured + "    schedule: {every: 1s}\n");
            Processes.await(
                    "it has captured and run",
                    () -> bench.rows("select id from tm_p.enriched").equals(List.of("a")));

            bench.apply(captured);
            Processes.await(
                    "the schedule is gone",
                    () -> bench.rows("select from tidemark_store.firings").isEmpty());
            assertThat(firings("succeeded", server)).isOne();
        }
    }

    @Test
    void aPreviewOfANewDefinitionDoesNotStandInForItsFiring() {
        bench.apply(YEARLY);
        bench.load("s", Served.csv("a", 3));
        bench.run();
        bench.apply(YEARLY.replace("size: 1m", "size: 1h"));
        bench.run("--cut", "current");
        serve().close();
        bench.rows(MISSED);

        try (Server server = serve()) {
            awaitNextFiring();
            assertThat(bench.rows("select total from tm_p.windows")).containsExactly("3");
        }
    }

    @Test
    void aFiringThatADeadServerHeldIsDoneByAnother() {
        bench.apply(YEARLY);
        serve().close();
        bench.rows(MISSED + ", picked = true, picked_by = 'gone', last_heartbeat = now() - interval '1 hour'");

        try (Server server = serve()) {
            awaitNextFiring();

            assertThat(firings("succeeded", server)).isOne();
        }
    }
}
