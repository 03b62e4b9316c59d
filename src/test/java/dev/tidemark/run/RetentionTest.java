package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Formats;
import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RetentionTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void runFourNights() {
        Nights nights = new Nights(bench, 1);
        for (int night = 0; night < 4; night++) {
            nights.events("s", 20, 0);
            bench.run("tumbling", night == 1 ? "--from-scratch" : "--json");
        }
    }

    @Test
    void pruningSparesCurrentAndPinnedRunsAndWhatTheyShare() {
        bench.tidemark("label", "3", "q1-close").succeeded();
        assertThat(bench.tidemark("prune", "--keep", "0", "--older-than", "1d")
                        .succeeded()
                        .out())
                .doesNotContain("pruned");
        assertThat(bench.tidemark("prune", "--keep", "0", "--dry-run")
                        .succeeded()
                        .out())
                .contains("would prune runs 1, 2");
        assertThat(bench.rows("select from tidemark.runs where is_pruned")).isEmpty();

        assertThat(bench.tidemark("prune", "--keep", "0").succeeded().out()).contains("tumbling: pruned runs 1, 2");

        assertThat(bench.rows("select _run_id, count(*) from tm_tumbling.trace_by_run group by 1 order by 1"))
                .containsExactly("3|60", "4|80");
        assertThat(bench.value(Formats.storedEvents("tumbling_1"))).isEqualTo("80");
        assertThat(bench.run("tumbling").out()).contains("continuing after the first 80");
    }

    @Test
    void aPrunedRunCanBeRebuiltButNotPromotedOrPinned() {
        bench.tidemark("prune").succeeded();

        bench.tidemark("promote", "1").failed(2, "were pruned", "tidemark rerun 1");
        bench.tidemark("label", "2", "old").failed(2, "were pruned");
        bench.tidemark("rerun", "1").succeeded();
        assertThat(bench.value("select count(*) from tm_tumbling.trace_by_run where _run_id = 5"))
                .isEqualTo("20");
    }

    @Test
    void aLabelNamesOneRunWhereverAnIdWould() {
        bench.tidemark("label", "2", "audit").succeeded();

        assertThat(bench.tidemark("manifest", "audit").json().get("run_id").asInt())
                .isEqualTo(2);
        assertThat(bench.run("tumbling", "--cut", "audit", "--json")
                        .json()
                        .at("/0/rows")
                        .asInt())
                .isEqualTo(40);
        assertThat(bench.tidemark("runs").out()).contains("audit");
        bench.tidemark("label", "3", "audit").failed(2, "is on run 2");
        bench.tidemark("label", "3", "7").failed(2, "cannot be a label");
        bench.tidemark("manifest", "current").failed(2, "--pipeline");
        bench.tidemark("label", "--remove", "audit").succeeded();
        bench.tidemark("promote", "audit").failed(2, "No run has the id or label 'audit'");
    }
}
