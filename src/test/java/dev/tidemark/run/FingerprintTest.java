package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.Test;

class FingerprintTest {
    private static final String YAML = """
            streams:
              s: {id: id, time: at, columns: {id: text, at: timestamp, fee: decimal, note: text}}
            pipelines:
              p:
                from: s
                window: {type: tumbling, size: 1m}
                aggregates: {total: sum(fee), fees: list(fee)}
                late: {allowed: 1m}
            """;
    private static final String ROWS =
            "id,at,fee,note\na,2026-01-01T00:00:10Z,2.5,x\nb,2026-01-01T00:01:10Z,1,\nc,2026-01-01T00:00:20Z,4,\n";

    private static String fingerprint(String rows, int skippedSeqs) {
        try (Workbench bench = new Workbench()) {
            bench.apply(YAML);
            bench.rows("select nextval('tidemark_in._seq') from generate_series(1, " + skippedSeqs + ")");
            bench.load("s", rows);
            bench.run();
            return bench.fingerprint("p");
        }
    }

    /** If this fails, stored runs no longer reproduce: the change needs a new scheme number. */
    @Test
    void schemeOneIsFixed() {
        assertThat(fingerprint(ROWS, 0)).isEqualTo("1-70ce343f6e9d83399cb223418d5eb822");
    }

    @Test
    void itCountsValuesAndNotTheirSpellingOrSequenceNumbers() {
        String plain = fingerprint(ROWS, 0);

        assertThat(fingerprint(ROWS.replace("2.5", "2.500"), 9)).isEqualTo(plain);
        assertThat(fingerprint(ROWS.replace(",x", ",y"), 0)).isNotEqualTo(plain);
    }
}
