package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The worked examples, through the command line. */
class CasesTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @MethodSource("dev.tidemark.testing.Case#all")
    void holdsAfterThreeNightsAndFromScratchWithOneFingerprint(Case example) {
        example.apply(bench);
        for (int part = 0; part < 3; part++) {
            example.load(bench, part, 3);
            bench.run("--threads", Integer.toString(3 - part));
        }
        example.check(bench);
        String current = "select pipeline, fingerprint from tidemark.runs where is_current order by 1";
        List<String> continued = bench.rows(current);

        bench.run("--from-scratch", "--threads", "2");

        example.check(bench);
        assertThat(bench.rows(current)).isEqualTo(continued);
    }
}
