package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replay tells JSON values apart by their text, and so must the audit, although PostgreSQL takes 1.5 for 1.50. */
class JsonGroupsTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void run() {
        bench.apply("""
                streams:
                  s: {id: id, time: at, columns: {id: text, at: timestamp, j: json, v: integer}}
                pipelines:
                  days: {from: s, window: {type: tumbling, size: 1d}, group_by: [j], aggregates: {t: sum(v)}, late: {allowed: forever}}
                  visits: {from: s, window: {type: session, gap: 1h}, group_by: [j], aggregates: {t: sum(v)}, late: {allowed: forever}}
                  rolled: {from: days, window: {type: tumbling, size: 7d}, aggregates: {t: sum(t)}}
                """);
        bench.load(
                "s",
                "id,at,j,v\na,2026-01-01T00:00Z,[1.5],10\nb,2026-01-01T00:00Z,[1.50],20\nb2,2026-01-01T00:30Z,[1.50],1\nc,2026-01-03,[],1\n");
        bench.run();
        bench.load("s", "id,at,j,v\nd,2026-01-01T00:00Z,[1.5],5\n");
        bench.run();
    }

    @ParameterizedTest
    @ValueSource(strings = {"days", "visits"})
    void onlyTheGroupThatChangedIsRestated(String pipeline) {
        assertThat(bench.rows("select j, old_t, new_t, _causes from tm_" + pipeline + ".restatements"))
                .containsExactly("[1.5]|10|15|{new_event}");
        bench.tidemark("diff", "previous", "current", "--pipeline", pipeline, "--group", "j=[1.50]")
                .succeeded();
    }

    @Test
    void explainAndAChainsDiffKeepTheGroupsApart() {
        assertThat(bench.tidemark("explain", "days", "--at", "2026-01-01", "--group", "j=[1.50]", "--json")
                        .succeeded()
                        .json()
                        .findValuesAsString("_event_id"))
                .contains("b", "b2")
                .doesNotContain("a");
        assertThat(bench.tidemark("diff", "previous", "current", "--pipeline", "rolled", "--events", "--json")
                        .exited(1)
                        .json()
                        .at("/upstream/0/events")
                        .findValuesAsString("_event_id"))
                .containsExactly("d");
    }
}
