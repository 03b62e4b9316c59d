package dev.tidemark.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.TidemarkException;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    private static DatabaseUrl parse(String url, String variables) {
        return DatabaseUrl.parse(
                url,
                Stream.ofNullable(variables)
                        .flatMap(list -> Stream.of(list.split(" ")))
                        .collect(Collectors.toMap(pair -> pair.split("=")[0], pair -> pair.split("=")[1])));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://db/sales?port=5433                 |                                | db:5433/sales
            postgresql://db:1/sales?host=other&dbname=stock |                                | other:1/stock
            postgresql://                                   | PGHOST=db PGPORT=2 PGDATABASE=x | db:2/x
            postgresql://db:1/sales                         | PGHOST=no PGPORT=2 PGDATABASE=x | db:1/sales
            postgresql://a:1,b/sales                        | PGPORT=2                       | a:1,b/sales
            postgresql:///sales?host=a,::1&port=7           |                                | a:7,[::1]:7/sales
            postgresql://?hostaddr=10.0.0.1&user=ann@corp   |                                | 10.0.0.1/ann%40corp
            jdbc:postgresql://db/sales                      | PGPORT=2                       | db/sales
            jdbc:postgresql://db/sales?port=3               |                                | db:3/sales
            """)
    void reachesTheServerThatLibpqWould(String url, String variables, String place) {
        assertThat(parse(url, variables).jdbcUrl()).isEqualTo("jdbc:postgresql://" + place);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://db/x                                 | PGSSLMODE=verify-full    | sslmode          | verify-full
            postgresql://db/x?sslmode=disable                 | PGSSLMODE=verify-full    | sslmode          | disable
            postgresql://db/x?ssl=true                        | PGSSLMODE=disable        | sslmode          | require
            postgresql://db/x                                 | PGREQUIRESSL=1           | sslmode          | require
            postgresql://db/x?sslrootcert=system              |                          | sslmode          | verify-full
            jdbc:postgresql://db/x?user=ann&ssl               | PGSSLMODE=prefer         | sslmode          | verify-full
            postgresql://db/x                                 | PGCHANNELBINDING=require | channelBinding   | require
            postgresql://db/x?require_auth=scram-sha-256      |                          | requireAuth      | scram-sha-256
            postgresql://db/x?target_session_attrs=read-write |                          | targetServerType | primary
            postgresql://db/x?connect_timeout=3               |                          | loginTimeout     | 3
            postgresql://db/x?options=-c%20work_mem%3D1MB     |                          | options          | -c work_mem=1MB
            postgresql://db/x?prepareThreshold=5              |                          | prepareThreshold | 5
            """)
    void optionsReachTheDriverUnderItsNames(String url, String variables, String property, String value) {
        assertThat(parse(url, variables).properties()).containsEntry(property, value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql://db/x?user=ann&ssl                      |                     | 'ssl'
            postgresql://db/x?sslmod=require                    |                     | Did you mean 'sslmode'
            postgresql://db/x                                   | PGSSLMODE=strict    | PGSSLMODE
            postgresql://db/x                                   | PGSERVICE=sales     | PGSERVICE
            postgresql://db/x                                   | PGSSLCRL=old.crl    | PGSSLCRL
            postgresql://db/x                                   | PGHOSTADDR=10.0.0.1 | PGHOSTADDR
            postgresql://%2Fvar%2Frun/x                         |                     | socket
            postgresql://db/x?ssl_min_protocol_version=TLSv1.3  |                     | ssl_min_protocol_version
            postgresql://db/x?sslrootcert=system&sslmode=prefer |                     | verify-full
            postgresql://a,b/x?port=1,2,3                       |                     | 3 ports
            """)
    void whatCannotBeHonouredIsRefusedByName(String url, String variables, String words) {
        assertThatThrownBy(() -> parse(url, variables))
                .isInstanceOf(TidemarkException.class)
                .hasMessageContaining(words);
    }
}
