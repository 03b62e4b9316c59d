package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import dev.tidemark.testing.Workbench;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** Random typed rows, written in each format by other code than Tidemark's, are stored as JDBC stores them. */
class RoundTripTest {
    private static final List<String> NAMES = List.of("k", "at", "t", "n", "x", "b", "d", "j");
    private static final List<String> PIECES = List.of(
            "NA",
            "null",
            "007",
            "1e3",
            "1,5",
            ";",
            "\"",
            "'",
            "\\",
            "a b",
            "a\nb",
            "a\tb",
            "北京",
            "می\u200Cشود",
            "😀",
            "=1+1",
            "<&>",
            "{",
            "|",
            "é");
    private static final JsonMapper JSON = JsonMapper.shared();
    private static final int ROWS = 300;

    @RegisterExtension
    final Workbench bench = new Workbench();

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyFormatGivesTheSameRows(long seed) throws IOException, SQLException {
        Random random = new Random(seed);
        List<Object[]> rows =
                IntStream.range(0, ROWS).mapToObj(k -> row(k, random)).toList();
        bench.apply("""
                streams:
                  s:
                    time: at
                    columns: {k: integer, at: timestamp, t: text, n: integer, x: decimal, b: boolean, d: date, j: json}
                """);
        insert(rows);
        String query = "select k, at, quote_nullable(t), n, trim_scale(x), b, d, j from tidemark_in.s order by _seq";
        List<String> expected = bench.rows(query);
        List<String> files = List.of(
                bench.file("a.csv", delimited(rows, ',', false)),
                bench.file("b.csv", ("\uFEFF" + delimited(rows, ';', true)).getBytes(StandardCharsets.UTF_16LE)),
                bench.file("c.tsv.gz", gzip(delimited(rows, '\t', false))),
                bench.file(
                        "d.jsonl",
                        rows.stream()
                                .map(row -> JSON.writeValueAsString(object(row)))
                                .collect(joining("\n"))),
                bench.file(
                        "e.json",
                        JSON.writerWithDefaultPrettyPrinter()
                                .writeValueAsString(
                                        rows.stream().map(RoundTripTest::object).toList())),
                bench.file("f.xlsx", workbook(rows)),
                parquet(rows));

        bench.tidemark(Stream.concat(Stream.of("load", "s"), files.stream()).toArray(String[]::new))
                .succeeded();

        List<String> stored = bench.rows(query);
        assertThat(stored).hasSize((files.size() + 1) * ROWS);
        for (int i = 0; i < files.size(); i++) {
            assertThat(stored.subList((i + 1) * ROWS, (i + 2) * ROWS))
                    .as(files.get(i))
                    .isEqualTo(expected);
        }
    }

    private static Object[] row(long k, Random random) {
        String text = random.ints(1 + random.nextInt(3), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(joining());
        Object[] row = {
            k,
            Instant.ofEpochSecond(random.nextLong(-2_000_000_000L, 4_000_000_000L), random.nextInt(1_000_000) * 1000L),
            text,
            random.nextLong() >> random.nextInt(64),
            BigDecimal.valueOf(random.nextLong() >> random.nextInt(15, 64), 4),
            random.nextBoolean(),
            LocalDate.ofEpochDay(random.nextInt(-20_000, 60_000)),
            Map.of(text, List.of(random.nextLong(), text))
        };
        for (int i = 2; i < row.length; i++) {
            row[i] = random.nextInt(8) == 0 ? null : row[i];
        }
        return row;
    }

    private void insert(List<Object[]> rows) throws SQLException {
        try (PreparedStatement insert = bench.connection()
                .prepareStatement("insert into tidemark_in.s (k, at, t, n, x, b, d, j) values"
                        + " (?::int8, ?::timestamptz, ?, ?::int8, ?::numeric, ?::bool, ?::date, ?::jsonb)")) {
            for (Object[] row : rows) {
                for (int i = 0; i < row.length; i++) {
                    insert.setString(i + 1, plain(row[i]));
                }
                insert.addBatch();
            }
            insert.executeBatch();
        }
    }

    private static String plain(Object value) {
        return value instanceof Map ? JSON.writeValueAsString(value) : Objects.toString(value, null);
    }

    private static String german(Object value) {
        if (value instanceof BigDecimal || value instanceof Long) {
            return String.format(Locale.GERMANY, value instanceof Long ? "%,d" : "%,.4f", value);
        }
        if (value instanceof Instant time) {
            return DateTimeFormatter.ofPattern("dd/MM/yyyy HH:mm:ss,SSSSSS xx", Locale.ROOT)
                    .format(time.atOffset(ZoneOffset.ofHoursMinutes(3, 30)));
        }
        return value instanceof LocalDate day
                ? DateTimeFormatter.ofPattern("d.M.yyyy", Locale.ROOT).format(day)
                : plain(value);
    }

    private static String delimited(List<Object[]> rows, char separator, boolean german) throws IOException {
        StringWriter text = new StringWriter();
        try (CsvWriter csv = CsvWriter.builder()
                .fieldSeparator(separator)
                .quoteStrategy(german ? QuoteStrategies.NON_EMPTY : QuoteStrategies.EMPTY)
                .build(text)) {
            csv.writeRecord(NAMES);
            rows.forEach(row -> csv.writeRecord(Stream.of(row)
                    .map(german ? RoundTripTest::german : RoundTripTest::plain)
                    .toList()));
        }
        return text.toString();
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private static Map<String, Object> object(Object[] row) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int i = 0; i < row.length; i++) {
            object.put(NAMES.get(i), row[i] instanceof TemporalAccessor ? row[i].toString() : row[i]);
        }
        return object;
    }

    /** What a sheet cannot hold exactly, long integers and microseconds, it holds as text. */
    private static byte[] workbook(List<Object[]> rows) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (Workbook book = new Workbook(bytes, "test", "1.0")) {
            Worksheet sheet = book.newWorksheet("Rows");
            for (int column = 0; column < NAMES.size(); column++) {
                sheet.value(0, column, NAMES.get(column));
                for (int line = 1; line <= rows.size(); line++) {
                    Object value = rows.get(line - 1)[column];
                    if (value instanceof Number number && Math.abs(number.doubleValue()) < 1e15) {
                        sheet.value(line, column, number);
                    } else if (value instanceof Boolean flag) {
                        sheet.value(line, column, flag);
                    } else if (value instanceof LocalDate day) {
                        sheet.value(line, column, day);
                        sheet.style(line, column).format("m/d/yy").set();
                    } else {
                        sheet.value(line, column, plain(value));
                    }
                }
            }
        }
        return bytes.toByteArray();
    }

    private String parquet(List<Object[]> rows) throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("""
                message row {
                  required int64 k; required int64 at (TIMESTAMP(MICROS,true)); optional binary t (STRING);
                  optional int64 n; optional int64 x (DECIMAL(18,4)); optional boolean b; optional int32 d (DATE);
                  optional binary j (JSON);
                }""");
        Path file = bench.folder().resolve("g.parquet");
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withType(schema)
                .withRowGroupSize(4096L)
                .build()) {
            for (Object[] row : rows) {
                Group group = new SimpleGroup(schema);
                for (int i = 0; i < row.length; i++) {
                    add(group, i, row[i]);
                }
                writer.write(group);
            }
        }
        return file.toString();
    }

    private static void add(Group group, int field, Object value) {
        if (value instanceof Long number) {
            group.add(field, number.longValue());
        } else if (value instanceof Instant time) {
            group.add(field, time.getEpochSecond() * 1_000_000 + time.getNano() / 1000);
        } else if (value instanceof BigDecimal decimal) {
            group.add(field, decimal.unscaledValue().longValueExact());
        } else if (value instanceof Boolean flag) {
            group.add(field, flag.booleanValue());
        } else if (value instanceof LocalDate day) {
            group.add(field, (int) day.toEpochDay());
        } else if (value != null) {
            group.add(field, plain(value));
        }
    }
}
