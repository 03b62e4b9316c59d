package dev.tidemark.erasure;

import static dev.tidemark.erasure.Sales.HEADER;
import static dev.tidemark.erasure.Sales.YAML;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EraseTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void anIntegerSubjectGetsOneIntegerPseudonymAndIsNotTakenForAnAmount() {
        bench.apply(YAML.replace("who: text", "who: integer"));
        bench.load("d", "who,name,city\n7,Seventh,Oslo\n");
        bench.tidemark(
                        "load",
                        "s",
                        "--quarantine",
                        bench.file("s.csv", HEADER + "1,7,a,1,2020-01-01\n2,007,,1,never\n3,8,,7,never\n"))
                .succeeded();
        bench.run();
        bench.tidemark("erase", "who=seven").failed(2, "is an integer");

        bench.tidemark("erase", "who=07").succeeded();

        assertThat(bench.value(
                        "select who < -1e15, city, name is null from tidemark_in.s join tidemark_in.d using (who)"))
                .isEqualTo("t|Oslo|t");
        assertThat(bench.rows("select content ->> 'id' from tidemark.quarantine where content::text <> '{}'"))
                .containsExactly("3");
        Sales.verifyAndRerunAll(bench);
    }

    @ParameterizedTest
    @ValueSource(strings = {"who\nu7\n\nit's\n", "\uFEFFwho\r\n\"u7\"\r\nit's", "who=u7\nwho=it's\n"})
    void aFileListsSubjects(String content) {
        Sales.start(bench, YAML);

        Reply reply = bench.tidemark("erase", "--file", bench.file("people.csv", content))
                .succeeded();

        assertThat(reply.out()).contains("erased 2 subjects", "1 row of d, 1 row of s");
        assertThat(reply.err()).contains("no stored row has who 'it's'");
    }

    @Test
    void badRequestsAreRefusedAndLeaveNoRecord() {
        Sales.start(bench, YAML);
        bench.tidemark("erase").failed(2, "Say what to erase");
        bench.tidemark("erase", "u7").failed(2, "COLUMN=VALUE");
        bench.tidemark("erase", "woh=u7").failed(2, "Did you mean 'who'");
        bench.tidemark("erase", "who=u7", "--load", "1").failed(2, "in one way");
        bench.tidemark("erase", "who=u7", "--input", "s").failed(2, "only with --older-than");
        bench.tidemark("erase", "--older-than", "soon").failed(2, "a duration");
        bench.tidemark("erase", "--older-than", "1d", "--input", "t").failed(2, "'t'");
        bench.tidemark("erase", "--file", "nowhere.csv").failed(2, "Cannot read nowhere.csv");
        bench.tidemark("erase", "--file", bench.file("empty.csv", "who\n")).failed(2, "names no subject");
        bench.tidemark("erase", "--file", bench.file("ragged.csv", "who\nu7,u8\n"))
                .failed(2, "Cannot read the subjects");
        bench.tidemark("erase", "--load", "9").failed(2, "no load 9");
        bench.tidemark("erase", "--load", "2").failed(2, "not voided");
        assertThat(bench.value("select count(*) from tidemark.erasures")).isEqualTo("0");
    }

    @Test
    void ageCountsByEventTimeInAStreamAndByArrivalInADimension() {
        Sales.start(bench, YAML);
        bench.load("s", HEADER + "3,u7,new@example.com,1," + Instant.now().truncatedTo(ChronoUnit.SECONDS) + "\n");

        assertThat(bench.tidemark("erase", "--older-than", "90d").succeeded().out())
                .contains("inputs      2 rows of s\n");

        assertThat(bench.rows("select who, coalesce(email, '-') from tidemark_in.s order by id"))
                .containsExactly("u7|-", "u70|-", "u7|new@example.com");
        assertThat(bench.tidemark("erase", "--older-than", "90d").succeeded().out())
                .contains("no rows");
        assertThat(bench.tidemark("erase", "--older-than", "0s", "--input", "d")
                        .succeeded()
                        .out())
                .contains("inputs      2 rows of d\n");
        Sales.verifyAndRerunAll(bench);
    }

    @Test
    void retiredColumnsAndInputsAreErasedToo() {
        Sales.start(
                bench,
                YAML.replace(
                        "at: timestamp",
                        "at: timestamp, loud: {compute: upper(email)}, note: {compute: \"'none'::text\"}"));
        bench.apply(
                "streams: {s: {id: id, time: at, personal: {subject: who}, columns: {id: integer, who: text, at: timestamp}}}");

        assertThat(bench.tidemark("erase", "who=u7").succeeded().err())
                .contains("s keeps the values of its retired column note");

        assertThat(People.leaks(bench, "eventh")).isEmpty();
        Sales.verifyAndRerunAll(bench);
    }

    @Test
    void aVersionThatBreaksTodaysValidityCheckIsErasedAndTheCheckStays() {
        String yaml =
                "dimensions: {d: {key: who, valid_from: a, valid_to: b, inclusive_end: day, personal: {subject: who}, columns: {who: text, a: date, b: date}}}";
        bench.apply(yaml);
        String insert = "insert into tidemark_in.d values ('u7', '2020-01-02', '2020-01-01')";
        bench.rows(insert);
        bench.apply(yaml.replace("inclusive_end: day,", ""));

        bench.tidemark("erase", "who=u7").succeeded();

        assertThat(People.leaks(bench, "u7")).isEmpty();
        assertThatThrownBy(() -> bench.rows(insert)).hasMessageContaining("_validity");
    }

    @Test
    void noOtherRoleCanEraseOrChangeAnInputWhateverItWasGranted() {
        Sales.start(bench, YAML);
        String role = bench.name() + "_clerk";
        TestPostgres.administer("create role " + role + " login password '" + TestPostgres.passwordOf(role)
                + "' in role pg_read_all_data, pg_write_all_data");
        try {
            String url = TestPostgres.urlAs(role, bench.name());
            bench.tidemark("erase", "who=u7", "--db", url).failed(2, "Only the role that owns");
            for (String as : List.of(url, bench.url())) {
                assertThatThrownBy(() -> Queries.rows(as, "set tidemark.erasing = on; delete from tidemark_in.s"))
                        .hasMessageContaining("append-only");
            }
        } finally {
            TestPostgres.administer("drop role " + role);
        }
    }

    @Test
    void aPublicationOfAllTablesDoesNotStopAnErasure() {
        Sales.start(bench, YAML.replace("group_by: [city]", "group_by: [who]"));
        bench.asSuperuser("create publication everything for all tables");

        bench.tidemark("erase", "who=u7").succeeded();

        assertThat(People.leaks(bench, "eventh")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            substring(who from 'u([0-9]+)$') | makes a pseudonym NULL
            substr(who, 2)::integer::text    | cannot compute k from a pseudonym
            """)
    void aKeyThatCannotBeComputedFromAPseudonymIsRefusedAtOnce(String expression, String words) {
        bench.apply("dimensions: {d: {key: k, personal: {subject: who}, columns: {who: text, k: {compute: \""
                + expression + "\"}}}}");
        bench.load("d", "who\nu7\n");

        bench.tidemark("erase", "who=u7").failed(2, words);

        assertThat(bench.value("select count(*) from tidemark.erasures")).isEqualTo("0");
    }
}
