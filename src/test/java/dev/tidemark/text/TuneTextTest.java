package dev.tidemark.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuneTextTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0 | 4000 | 0.00% (0)",
                "382 | 4000 | 9.55% (382)",
                "4000 | 4000 | 100.00% (4,000)",
                "1 | 10000 | 0.01% (1)",
                "1 | 600000 | 0.0002% (1)",
                "3 | 50000000 | 0.000006% (3)"
            })
    void aShareIsShownAsZeroOnlyIfItIsZero(long count, long rows, String shown) {
        assertThat(TuneText.percent((double) count / rows, count).strip()).isEqualTo(shown);
    }
}
