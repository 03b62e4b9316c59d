package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "03-activity-moves",
                "04-sliding-and-aggregates",
                "08-check-ins",
                "09-event-time-order",
                "12-table-join"
            })
    void anUntouchedRunIsIntact(String name) {
        Case example = Case.named(name);
        example.apply(bench);
        for (int part = 0; part < 2; part++) {
            example.load(bench, part, 2);
            bench.run();
        }

        assertThat(bench.rows("select run_id from tidemark.runs"))
                .isNotEmpty()
                .allSatisfy(run -> bench.tidemark("verify", run).succeeded());
    }

    @Test
    void anEditedResultIsNamed() {
        Shop.open(bench);
        Shop.edit(bench, "update tidemark_out.takings_1_windows set total = 0 where city = 'Oslo'");

        assertThat(bench.tidemark("verify", "1").exited(1).out()).contains("CHANGED, in tm_takings.windows.");
    }

    @Test
    void anEditedInputIsNamedAndARerunFindsTheFirstRowThatDiffers() {
        Shop.open(bench);
        Shop.edit(
                bench,
                "update tidemark_in.sales set amount = 3 where id = 'b'; update tidemark_store.runs set tzdata_version = '1999a'");

        assertThat(bench.tidemark("verify", "current").exited(1).out())
                .contains("CHANGED, in tidemark_in.sales, tm_takings.enriched.");
        assertThat(bench.tidemark("rerun", "1").exited(1).out())
                .contains(
                        "first difference is in tm_takings.windows",
                        "tidemark_in.sales no longer holds",
                        "tzdata differs: 1999a then")
                .containsPattern("only in run 1: .*city=Bergen, n=1, total=2,")
                .containsPattern("only in run 2: .*city=Bergen, n=1, total=3,");
    }

    @Test
    void aDeletedRowAndAnEditedFingerprintAreFoundInAPrunedRun() {
        Shop.open(bench);
        bench.run();
        bench.tidemark("prune", "--keep", "1").succeeded();
        assertThat(bench.tidemark("verify", "1").succeeded().out()).contains("only its inputs");

        Shop.edit(
                bench,
                "delete from tidemark_in.shops where shop = 'x'; update tidemark_store.runs set fingerprint = '1-0'");

        assertThat(bench.tidemark("verify", "1").exited(1).out())
                .contains("in tidemark_in.shops.", "CHANGED: 1 row now", "in the catalog");
    }
}
