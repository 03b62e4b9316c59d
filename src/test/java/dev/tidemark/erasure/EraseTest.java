package dev.tidemark.erasure;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Queries;
import dev.tidemark.testing.Reply;
import dev.tidemark.testing.TestPostgres;
import dev.tidemark.testing.Workbench;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class EraseTest {
    private static final String YAML = """
            streams:
              s: {id: id, time: at, personal: {subject: who, columns: [email]},
                  columns: {id: integer, who: text, email: text, amount: decimal, at: timestamp}}
            dimensions:
              d: {key: [who], personal: {subject: who, columns: [name]}, columns: {who: text, name: text, city: text}}
            pipelines:
              p:
                from: s
                lookups: [{dimension: d, select: [city]}]
                window: {type: tumbling, size: 1d}
                group_by: [city]
                aggregates: {total: sum(amount)}
                late: {allowed: forever}
                finish: true
            """;

    private static final String HEADER = "id,who,email,amount,at\n";
    private static final String ROWS =
            HEADER + "1,u7,seventh@example.com,1.50,2020-01-01\n2,u70,other@example.com,2,2020-01-01\n";

    @RegisterExtension
    final Workbench bench = new Workbench();

    private void start(String yaml) {
        bench.apply(yaml);
        bench.load("d", "who,name,city\nu7,Seventh,Oslo\nu70,Other,Rome\n");
        bench.load("s", ROWS);
        bench.run();
    }

    private void verifyAndRerunAll() {
        for (String run : bench.rows("select run_id from tidemark.runs where not is_pruned")) {
            bench.tidemark("verify", run).succeeded();
            bench.tidemark("rerun", run).succeeded();
        }
    }

    /** Each edit makes the pipeline store an erased column, or decide by one. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            finish: true     | finish: true                    | false
            from: s          | from: s\\n    where: amount > 0   | false
            select: [city]   | select: [city, name]            | true
            from: s          | from: s\\n    where: who <> 'x'   | true
            from: s          | from: s\\n    dedup: {by: [who]}  | true
            group_by: [city] | group_by: [city, who]           | true
            sum(amount)      | count_distinct(who)             | true
            id: id,          | id: who,                        | true
            id: id,          | id: id, source: who,            | true
            id: id,          | id: id, changes: true,          | true
            """)
    void onlyAPipelineThatUsesAnErasedColumnIsReplayed(String from, String to, boolean isReplayed) {
        start(YAML.replace(from, to.replace("\\n", "\n")));
        bench.load("s", HEADER + "3,u7,seventh@example.com,4,2020-01-01\n1,u7,seventh@example.com,1.50,2020-01-01\n");
        bench.run();

        JsonNode done = bench.tidemark("erase", "who=u7", "--json").succeeded().json();

        assertThat(done.at("/runs/0/rebuilt_from").isNull()).isEqualTo(!isReplayed);
        assertThat(done.get("figures_changed").asBoolean()).isFalse();
        assertThat(People.leaks(bench, "eventh")).isEmpty();
        bench.load("s", HEADER + "4,u70,other@example.com,8,2020-01-01\n");
        assertThat(bench.run().out()).contains("continuing after the first 4");
        verifyAndRerunAll();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sum(amount)      | count_distinct(email)
            sum(amount)      | sum(length(email))
            sum(amount)      | avg_exact(length(email))
            group_by: [city] | group_by: [email]
            group_by: [city] | derive: {initial: "left(who, 1)"}\\n    group_by: [initial]
            group_by: [city] | where: who like 'u%'
            group_by: [city] | where: email is not null
            personal: {subject: who, columns: [name]}, | zone: UTC,
            """)
    void aChangedFigureIsForetoldAndReported(String from, String to) {
        start(YAML.replace(from, to.replace("\\n", "\n")));
        assertThat(bench.tidemark("erase", "who=u7", "--dry-run").succeeded().err())
                .contains("warning: p: ");

        assertThat(bench.tidemark("erase", "who=u7").succeeded().out()).contains("figures     CHANGED in run 1 of p");

        assertThat(bench.value("select figures_changed from tidemark.erasures")).isEqualTo("t");
        verifyAndRerunAll();
    }

    @Test
    void aQuarantinedRowIsEmptiedOnlyIfItMentionsTheSubject() {
        start(YAML);
        List<String> mentions = List.of(
                "3,u7,,x,", "4,u8,cc u7!,x,", "5,,Seventh@Example.com,x,", "slipped,6,u7,,x,", "7,\"a\nu7\",,x,");
        List<String> others = List.of("8,u70,,x,", "9,u7-2,,x,", "10,u8,menu7,x,");
        bench.tidemark(
                        "load",
                        "s",
                        "--quarantine",
                        bench.file(
                                "of u7.csv",
                                Stream.concat(mentions.stream(), others.stream())
                                        .collect(joining("\n", HEADER, "\n"))))
                .succeeded();
        bench.tidemark(
                        "load",
                        "s",
                        "--quarantine",
                        bench.file(
                                "broken.jsonl",
                                "{\"id\": 11, \"who\": \"u8\", \"email\": null, \"amount\": 1, \"at\": \"2020-01-01\"}\n{\"who\": \"\\u00757\", \"id\": }\n"))
                .succeeded();

        bench.tidemark("label", "1", "before-u7").succeeded();

        Reply reply = bench.tidemark("erase", "who=u7").succeeded();

        assertThat(reply.out()).contains("quarantine  6 rows");
        assertThat(reply.err()).contains("a label or a close has a subject in its name");

        assertThat(bench.rows(
                        "select content ->> 'id' from tidemark.quarantine where content::text <> '{}' order by line"))
                .containsExactly("8", "9", "10");
        assertThat(bench.tidemark("quarantine", "3").succeeded().out().lines()).hasSize(1 + others.size());
        assertThat(bench.value("select file from tidemark.loads where load_id = 3"))
                .endsWith("of [erased].csv");
    }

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
        verifyAndRerunAll();
    }

    @ParameterizedTest
    @ValueSource(strings = {"who\nu7\n\nit's\n", "\uFEFFwho\r\n\"u7\"\r\nit's", "who=u7\nwho=it's\n"})
    void aFileListsSubjects(String content) {
        start(YAML);

        Reply reply = bench.tidemark("erase", "--file", bench.file("people.csv", content))
                .succeeded();

        assertThat(reply.out()).contains("erased 2 subjects", "1 row of d, 1 row of s");
        assertThat(reply.err()).contains("no stored row has who 'it's'");
    }

    @Test
    void badRequestsAreRefusedAndLeaveNoRecord() {
        start(YAML);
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
        start(YAML);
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
        verifyAndRerunAll();
    }

    @Test
    void aVoidedLoadIsDeletedOnceNoKeptRunHoldsIt() {
        start(YAML.replace("group_by: [city]", "group_by: [city, who]")
                .replace("sum(amount)", "sum(amount), mail: last(email)"));
        bench.rows("analyze");
        bench.tidemark("void", "2").succeeded();
        bench.tidemark("erase", "--load", "2").failed(2, "still in the kept run 1");
        bench.run();
        bench.tidemark("prune", "--keep", "1").succeeded();
        assertThat(People.leaks(bench, "example.com")).contains("tidemark_store.restatements", "statistics of s");

        bench.tidemark("erase", "--load", "2").succeeded();

        assertThat(People.leaks(bench, "example.com")).isEmpty();
        assertThat(bench.rows("select old_total from tm_p.restatements order by 1"))
                .containsExactly("1.50", "2");
        assertThat(bench.tidemark("rerun", "1").exited(1).out()).contains("Erasure 1 came between");
        bench.load("s", ROWS);
        assertThat(bench.run("--from-scratch").out()).contains("2 accepted");
        verifyAndRerunAll();
    }

    @Test
    void aFileThatIsLoadedAgainBringsNothingBack() {
        start(YAML.replace("at: timestamp", "at: timestamp, large: {compute: amount > 1}"));
        bench.apply(YAML.replace("at: timestamp", "at: timestamp, large: {compute: amount > 5}"));
        bench.tidemark("erase", "who=u7").succeeded();

        assertThat(bench.load("s", ROWS).out()).contains("Skipped", "as load 2");
        bench.tryLoad("d", "who,name,city\nu7,Seventh,Oslo\nu70,Other,Rome\n")
                .failed(2, "seems to repeat load 1", "--again");

        bench.tidemark("load", "s", bench.file("s.csv", ROWS), "--replace", "2").failed(2, "may bring back", "--again");
        assertThat(People.leaks(bench, "eventh")).isEmpty();
        assertThat(bench.load("s", ROWS.replace("1.50", "3")).out()).contains("Loaded 2 rows");
        assertThat(bench.load("d", "who,name,city\nu8,Eighth,Oslo\nu70,Renamed,Rome\n")
                        .out())
                .contains("Loaded 2 rows");
    }

    @Test
    void retiredColumnsAndInputsAreErasedToo() {
        start(YAML.replace(
                "at: timestamp", "at: timestamp, loud: {compute: upper(email)}, note: {compute: \"'none'::text\"}"));
        bench.apply(
                "streams: {s: {id: id, time: at, personal: {subject: who}, columns: {id: integer, who: text, at: timestamp}}}");

        assertThat(bench.tidemark("erase", "who=u7").succeeded().err())
                .contains("s keeps the values of its retired column note");

        assertThat(People.leaks(bench, "eventh")).isEmpty();
        verifyAndRerunAll();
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
    void whatWouldChangeARunForAnotherReasonIsRefused() {
        String function = "create or replace function f(t text) returns boolean language sql immutable return ";
        bench.rows(function + "true");
        start(YAML.replace("id: id,", "id: id, source: who, sources: [u70],")
                .replace("from: s", "from: s\n    where: f(who)"));

        bench.tidemark("erase", "who=u70").failed(2, "under 'sources'");
        bench.rows(function + "false");
        bench.tidemark("erase", "who=u7").failed(2, "Run 1 of p cannot be rebuilt as it was");

        assertThat(bench.value("select count(*) from tidemark.erasures")).isEqualTo("0");
    }

    @Test
    void noOtherRoleCanEraseOrChangeAnInputWhateverItWasGranted() {
        start(YAML);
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
        start(YAML.replace("group_by: [city]", "group_by: [who]"));
        bench.asSuperuser("create publication everything for all tables");

        bench.tidemark("erase", "who=u7").succeeded();

        assertThat(People.leaks(bench, "eventh")).isEmpty();
    }

    @Test
    void anAmendmentThatDiffersOnlyInErasedColumnsIsNotSkipped() {
        start(YAML.replace("id: id,", "id: id, changes: true,"));
        bench.tidemark("erase", "who=u7").succeeded();

        bench.tryLoad("s", ROWS.replace("u7,seventh", "u8,eighth")).failed(2, "--again");
    }

    @Test
    void aRestatedValueThatOneErasureSparesGoesWithTheNext() {
        bench.apply(YAML.replace("sum(amount)", "sum(amount), mail: last(email)"));
        for (String row : List.of(
                "1,u7,seventh@example.com,1,2020-01-01",
                "2,u7,seventh@example.com,1,2020-01-01",
                "3,u7,seventh@example.com,1," + Instant.now().truncatedTo(ChronoUnit.SECONDS))) {
            bench.load("s", HEADER + row + "\n");
            bench.run();
        }
        bench.tidemark("prune", "--keep", "1").succeeded();
        bench.tidemark("erase", "--older-than", "90d").succeeded();
        assertThat(People.leaks(bench, "eventh")).contains("tidemark_store.restatements");

        bench.tidemark("erase", "--older-than", "0s").succeeded();

        assertThat(People.leaks(bench, "eventh")).isEmpty();
    }

    @Test
    void aRestatementWithoutASubjectAndAChecksMeasureLoseTheirValues() {
        bench.apply("""
                streams:
                  s: {time: at, personal: {subject: who}, columns: {who: text, at: timestamp}}
                  r: {time: at, personal: {subject: who, columns: [pay]}, columns: {who: text, pay: integer, at: timestamp}}
                pipelines:
                  j: {from: s, join: {stream: r, match: [who], between: [0s, 1s], type: full, select: [pay]}, late: {allowed: 1d}, finish: true}
                  k: {from: j, window: {type: tumbling, size: 1d}, group_by: [who], aggregates: {most: max(pay)}, finish: true,
                      checks: {calm: {kind: restated, column: most, max: 0, severity: warn}}}
                """);
        for (String pay : List.of("1000000000000", "1987654000000")) {
            bench.load("s", "who,at\nu" + pay.charAt(1) + "0,2020-01-01\n");
            bench.load("r", "who,pay,at\nu7," + pay + ",2020-01-01\n");
            bench.run();
        }
        bench.tidemark("prune", "--keep", "1").succeeded();
        assertThat(People.leaks(bench, "987654000000"))
                .contains("tidemark_store.restatements", "tidemark_store.check_results");

        bench.tidemark("erase", "who=u7").succeeded();

        assertThat(People.leaks(bench, "987654000000")).isEmpty();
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
