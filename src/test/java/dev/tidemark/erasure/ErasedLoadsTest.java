package dev.tidemark.erasure;

import static dev.tidemark.erasure.Sales.HEADER;
import static dev.tidemark.erasure.Sales.ROWS;
import static dev.tidemark.erasure.Sales.YAML;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ErasedLoadsTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void aQuarantinedRowIsEmptiedOnlyIfItMentionsTheSubject() {
        Sales.start(bench, YAML);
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
    void aVoidedLoadIsDeletedOnceNoKeptRunHoldsIt() {
        Sales.start(
                bench,
                YAML.replace("group_by: [city]", "group_by: [city, who]")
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
        Sales.verifyAndRerunAll(bench);
    }

    @Test
    void aFileThatIsLoadedAgainBringsNothingBack() {
        Sales.start(bench, YAML.replace("at: timestamp", "at: timestamp, large: {compute: amount > 1}"));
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
    void anAmendmentThatDiffersOnlyInErasedColumnsIsNotSkipped() {
        Sales.start(bench, YAML.replace("id: id,", "id: id, changes: true,"));
        bench.tidemark("erase", "who=u7").succeeded();

        bench.tryLoad("s", ROWS.replace("u7,seventh", "u8,eighth")).failed(2, "--again");
    }
}
