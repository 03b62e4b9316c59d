package dev.tidemark.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseUrlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://ann:pw@db:5433/sales                  | //db:5433/sales  | ann | pw
            postgres://ann:p%40ss+x@db/sales?sslmode=require   | //db/sales       | ann | p@ss+x
            postgresql://ann:p@s/s:?@[::1]:5433/sales          | //[::1]:5433/sales | ann | p@s/s:?
            postgresql://db/sales?user=ann@corp&password=pw    | //db/sales       | ann@corp | pw
            jdbc:postgresql://db/sales?user=ann                | //db/sales       | ann | from-environment
            jdbc:postgresql:sales                              | //localhost/sales | bob | from-environment
            postgresql://ann@db                                | //db/ann         | ann | from-environment
            """)
    void readsBothForms(String text, String place, String user, String password) {
        DatabaseUrl url = DatabaseUrl.parse(text, Map.of("PGUSER", "bob", "PGPASSWORD", "from-environment"));

        assertThat(url.jdbcUrl()).isEqualTo("jdbc:postgresql:" + place);
        assertThat(url.properties()).containsEntry("user", user).containsEntry("password", password);
        assertThat(url.toString()).doesNotContain(password);
    }
}
