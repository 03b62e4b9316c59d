package dev.tidemark.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.definition.Micros;
import dev.tidemark.testing.Workbench;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.MessageType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ExportTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void run() {
        bench.apply(Shop.DEFINITION.replace("n: count", "ids: list(id)"));
        bench.load("shops", "shop,city,rent,noted\nx,=1+1,900,2026-01-01T00:00:00Z\n");
        Shop.sell(bench, "a 00:10 00:10 x -1.5", "b 00:20 00:20 x -100000000000000000000.25", "c 01:10 01:10 z 2");
        bench.run();
    }

    @Test
    void csvIsExactUnlessItIsForASpreadsheet() {
        assertThat(bench.tidemark("export", "takings", "windows").succeeded().out())
                .isEqualTo("""
                window_start,window_end,city,ids,total,_status,_revision
                2026-03-02T09:00:00Z,2026-03-02T09:01:00Z,=1+1,"[""a"", ""b""]",-100000000000000000001.75,published,0
                2026-03-02T09:01:00Z,2026-03-02T09:02:00Z,,"[""c""]",2,pending,
                """);
        assertThat(bench.tidemark("export", "takings", "windows", "--spreadsheet")
                        .succeeded()
                        .out())
                .startsWith("\uFEFF")
                .contains(",\"'=1+1\",", ",\"-100000000000000000001.75\",");
    }

    @Test
    void jsonLinesKeepEveryDigit() throws IOException {
        Path file = bench.folder().resolve("windows.jsonl");

        assertThat(bench.tidemark("export", "takings", "windows", "-o", file.toString())
                        .succeeded()
                        .out())
                .contains("2 rows");
        assertThat(Files.readAllLines(file))
                .hasSize(2)
                .first()
                .asString()
                .contains("\"ids\": [\"a\", \"b\"], \"total\": -100000000000000000001.75");
    }

    @Test
    void parquetHasTypedColumns() throws IOException {
        Path file = bench.folder().resolve("windows.parquet");
        bench.tidemark("export", "takings", "windows", "-o", file.toString()).succeeded();

        try (ParquetFileReader reader = ParquetFileReader.open(
                new LocalInputFile(file),
                ParquetReadOptions.builder(new PlainParquetConfiguration()).build())) {
            MessageType schema = reader.getFileMetaData().getSchema();
            PageReadStore pages = reader.readNextRowGroup();
            Group first = new ColumnIOFactory()
                    .getColumnIO(schema)
                    .getRecordReader(pages, new GroupRecordConverter(schema))
                    .read();

            assertThat(pages.getRowCount()).isEqualTo(2);
            assertThat(schema.toString()).contains("TIMESTAMP(MICROS,true)", "DECIMAL(38,2)", "ids (LIST)");
            assertThat(Micros.toInstant(first.getLong("window_start", 0))).isEqualTo("2026-03-02T09:00:00Z");
            assertThat(new BigDecimal(new BigInteger(first.getBinary("total", 0).getBytes()), 2))
                    .isEqualTo("-100000000000000000001.75");
            assertThat(first.getGroup("ids", 0).getGroup("list", 1).getString("element", 0))
                    .isEqualTo("b");
        }
    }

    @Test
    void anInputIsWrittenAsItIsStoredOrAsARunReadIt() throws IOException {
        Shop.sell(bench, "d 00:05 00:05 x 7");
        bench.tidemark("void", "2").succeeded();
        bench.run();
        bench.tidemark("prune", "--keep", "0").succeeded();

        assertThat(bench.tidemark("export", "sales").succeeded().out()).isEqualTo("""
            id,at,got,shop,amount,_arrived_at,_seq
            d,2026-03-02T09:00:05Z,2026-03-02T09:00:05Z,x,7,2026-03-02T09:00:05Z,5
            """);
        assertThat(bench.tidemark("export", "sales", "--run", "1")
                        .succeeded()
                        .out()
                        .lines()
                        .map(line -> line.charAt(0)))
                .containsExactly('i', 'a', 'b', 'c');
        assertThat(bench.tidemark("export", "shops", "-o", bench.folder() + "/shops.parquet")
                        .succeeded()
                        .out())
                .contains("1 row of shops");
    }

    @Test
    void diffsAndTheBooksAreWrittenInEveryFormat() {
        bench.tidemark("close", "takings", "--through", "2026-03-02T09:01Z").succeeded();
        Shop.sell(bench, "d 00:30 01:20 x 0.125");
        bench.run();

        assertThat(bench.tidemark("export", "takings", "diff").succeeded().out().lines())
                .hasSize(2)
                .last()
                .asString()
                .endsWith("-100000000000000000001.75,-100000000000000000001.625,\"[\"\"new_event\"\"]\"");
        assertThat(bench.tidemark("export", "takings", "diff_events", "--since", "2", "--run", "1", "--json")
                        .succeeded()
                        .json()
                        .get("_change")
                        .asString())
                .isEqualTo("removed");
        for (String relation : List.of("diff", "diff_events", "restatements", "adjustments", "booked")) {
            assertThat(bench.tidemark("export", "takings", relation, "--json", "-o", bench.folder() + "/out.parquet")
                            .succeeded()
                            .json()
                            .get("rows")
                            .asInt())
                    .isEqualTo(relation.equals("booked") ? 2 : 1);
        }
        bench.tidemark("export", "takings", "diff", "--run", "1").failed(2, "--since");
        bench.tidemark("export", "takings", "windows", "--since", "1").failed(2, "--since is for diff");
        bench.tidemark("export", "takings", "booked", "--run", "1").failed(2, "no one run");
        bench.tidemark("export", "takings").failed(2, "is a pipeline");
    }

    @Test
    void badRequestsAreRefused() {
        bench.tidemark("export", "takings", "window").failed(2, "Did you mean 'windows'?");
        bench.tidemark("export", "takings", "windows", "--format", "parquet").failed(2, "--output");
        bench.tidemark("export", "takings", "trace", "-o", bench.folder() + "/no/such.csv")
                .failed(2, "folder exists");
    }
}
