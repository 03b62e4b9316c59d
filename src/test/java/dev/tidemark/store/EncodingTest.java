package dev.tidemark.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodingTest {
    private static final String YAML = """
            streams: {s: {time: at, columns: {t: text, j: json, at: timestamp}}}
            pipelines: {p: {from: s, window: {type: tumbling, size: 1d}, group_by: [t], aggregates: {j: last(j)}, late: {allowed: 1d}}}
            """;
    private static final String WESTERN = "t,j,at\nTromsø,\"[\"\"\\u00e5\"\"]\",2026-01-01\n";

    private static Workbench in(String encoding) {
        return Workbench.untouched("template template0 locale 'C' encoding '" + encoding + "'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"LATIN1", "SQL_ASCII", "WIN1252"})
    void anotherEncodingIsWarnedOfAndHoldsWhatItCan(String encoding) {
        try (Workbench legacy = in(encoding);
                Workbench unicode = in("UTF8")) {
            assertThat(legacy.apply(YAML).err()).contains("warning: the database's encoding is " + encoding);
            assertThat(unicode.apply(YAML).err()).isEmpty();
            for (Workbench bench : List.of(legacy, unicode)) {
                bench.load("s", WESTERN);
                bench.run();
                bench.tidemark("verify", "1").succeeded();
            }

            assertThat(legacy.fingerprint("p")).isEqualTo(unicode.fingerprint("p"));
        }
    }

    @Test
    void aCellThatTheDatabaseCannotHoldIsABadRowAndComesBackWhole() {
        try (Workbench bench = in("LATIN1")) {
            bench.tryApply(YAML + "# 北京").exited(2);
            bench.apply(YAML);
            String file = bench.file("rows.csv", WESTERN + "北京😀,,2026-01-01\nx,\"[\"\"\\u20ac\"\"]\",2026-01-01\n");

            assertThat(bench.tidemark("load", "s", file).exited(2).err())
                    .contains("rows.csv:3", "U+5317", "rows.csv:4", "U+20AC", "LATIN1");
            bench.tidemark("load", "s", file, "--quarantine").succeeded();

            assertThat(bench.rows("select t from tidemark_in.s")).containsExactly("Tromsø");
            assertThat(bench.tidemark("quarantine", bench.value("select load_id from tidemark.loads"))
                            .succeeded()
                            .out())
                    .contains(",北京😀,");
        }
    }
}
