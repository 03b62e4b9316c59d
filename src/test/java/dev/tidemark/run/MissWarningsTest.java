package dev.tidemark.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Workbench;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MissWarningsTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                | ``                            | d has no rows
            ``                | B2,2024-01-01,,               | with k 'A1' at 2024-05-01T00:00:00Z finds nothing, because d lacks that key. Its keys are like 'B2'
            ``                | 0a1,2024-01-01,,              | spells that key '0a1'
            missing: reject,  | A1,2098-01-01,,               | first version starts at 2098-01-01
            at: latest,       | A1,2024-01-01,2999-12-31,     | ends at 2999-12-31T00:00:00Z, and 'at: latest'
            ``                | A1,2024-01-01,,true           | deleted from 2024-01-01
            max_age: 1d,      | A1,2024-01-01,,               | older than 'max_age'
            `match: {other: k},` | A1,2024-01-01,,            | NULL matches nothing
            """)
    void aLookupThatMostlyMissesIsExplained(String settings, String version, String words) {
        bench.apply("""
                streams:
                  s: {id: id, time: at, columns: {id: integer, k: text, other: text, at: date}}
                dimensions:
                  d: {key: k, valid_from: since, valid_to: until, deleted: gone, columns: {k: text, since: date, until: date, gone: boolean}}
                pipelines:
                  p: {from: s, lookups: [{dimension: d, %s select: [since]}]}
                """.formatted(settings));
        bench.load("d", "k,since,until,gone\n" + version);
        bench.load("s", "id,k,other,at\n" + "1,A1,,2024-05-01\n".repeat(5) + "2,A1,,2024-05-01\n");

        assertThat(bench.run().err()).contains("the lookup d found nothing for 2 of 2 rows", words);

        bench.load("d", "k,since,until,gone\nC3,2024-05-01,,\n");
        bench.load("s", "id,k,other,at\n3,C3,C3,2024-05-01\n4,C3,C3,2024-05-01\n");
        assertThat(bench.run().err()).isEmpty();
    }
}
