package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.definition.Input;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypedFilesTest {
    private static byte[] workbook(Consumer<Workbook> fill) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (Workbook book = new Workbook(bytes, "test", "1.0")) {
            fill.accept(book);
        }
        return bytes.toByteArray();
    }

    private static Worksheet sheet(Workbook book, String name, String key) {
        Worksheet sheet = book.newWorksheet(name);
        sheet.value(0, 0, "Monthly report");
        sheet.value(2, 1, "K");
        sheet.value(2, 2, "V");
        sheet.value(3, 1, key);
        return sheet;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            decimal   | 0.30000000000000004 | General             | a|0.3
            decimal   | 1.234               | #,##0.00 "days"     | a|1.234
            decimal   | 0.25                | 0%                  | a|0.25
            {type: decimal, unit: '%'} | 0.25 | 0.0%           | a|25
            {type: decimal, unit: '%'} | 25   | 0"%"           | a|25
            text      | 501                 | 00000               | a|00501
            text      | 46053               | dd/mm/yyyy          | a|2026-01-31
            date      | 46053               | [$-409]mmm d, yyyy  | a|2026-01-31
            timestamp | 46053.3958333333    | yyyy-mm-dd hh:mm:ss | a|2026-01-31T09:30:00Z
            """)
    void aSheetsNumberIsReadByItsFormat(String type, BigDecimal number, String format, String key, String expected)
            throws IOException {
        byte[] file = workbook(book -> {
            Worksheet sheet = sheet(book, "Data", key);
            sheet.value(3, 2, number);
            sheet.style(3, 2).format(format).set();
        });

        assertThat(Reading.rows(Reading.input("k: text, v: " + type, ""), file)).containsExactly("a|" + expected);
    }

    @Test
    void aFormulaWithoutItsResultIsABadCell() throws IOException {
        byte[] file = workbook(book -> sheet(book, "Data", "a").formula(3, 2, "1+1"));

        assertThat(Reading.rows(Reading.input("k: text, v: integer", ""), file))
                .singleElement()
                .asString()
                .contains("4: ", "never calculated");
    }

    @Test
    void theSheetWithTheColumnsIsFoundAndTwoAreAskedAbout() throws IOException {
        byte[] one = workbook(book -> {
            book.newWorksheet("Notes").value(0, 0, "Exported on Monday");
            sheet(book, "Data", "a");
        });
        byte[] two = workbook(book -> {
            sheet(book, "May", "a");
            sheet(book, "June", "b");
        });
        String columns = "k: text, v: text";

        assertThat(Reading.rows(Reading.input(columns, ""), one)).containsExactly("a|∅");
        assertThatThrownBy(() -> Reading.rows(Reading.input(columns, ""), two))
                .hasMessageContainingAll("'May', 'June'", "--sheet");
        assertThat(Reading.rows(Reading.input(columns, "file: {sheet: June}"), two))
                .containsExactly("b|∅");
    }

    @Test
    void aWorkbookThatUnpacksToAHugeCellIsRefusedBeforeItIsParsed() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.putNextEntry(new ZipEntry("xl/workbook.xml"));
            zip.write(("<t>" + "x".repeat(13_000_000)).getBytes(UTF_8));
        }

        assertThatThrownBy(() -> Reading.rows(Reading.input("k: text", ""), bytes.toByteArray()))
                .hasMessageContaining("a cell over the limit");
    }

    /** The files were written by pyarrow, one for each codec; the gzip one has its timestamps as INT96. */
    @ParameterizedTest
    @ValueSource(strings = {"snappy", "zstd", "gzip", "lz4"})
    void parquetIsReadByItsLogicalTypes(String codec) throws IOException {
        byte[] file = Files.readAllBytes(Path.of("src/test/resources/files/types-" + codec + ".parquet"));
        Input input = Reading.input(
                "id: text, at: timestamp, day: date, fee: decimal, ratio: decimal, big: decimal, ok: boolean, extra: json",
                "zone: Asia/Tehran");

        assertThat(Reading.rows(input, file))
                .containsExactly(
                        "北京|1969-12-31T23:59:59.999999Z|2026-01-31|-12.345|0.1|18446744073709551615|true"
                                + "|{\"tags\":[\"a\",null],\"sizes\":{\"s\":1}}",
                        "007|∅|∅|∅|∅|∅|∅|∅");
        assertThatThrownBy(() -> Reading.rows(input, Arrays.copyOf(file, file.length - 9)))
                .hasMessageContaining("cut short");
    }

    /** A workbook of the fewest parts, and so without styles, with these cells below the header "v". */
    private static byte[] bareWorkbook(String... cells) throws IOException {
        String main = "xmlns='http://schemas.openxmlformats.org/spreadsheetml/2006/main'";
        Map<String, String> parts = Map.of(
                "[Content_Types].xml",
                "<Types/>",
                "xl/workbook.xml",
                "<workbook " + main + " xmlns:r='http://schemas.openxmlformats.org/officeDocument/2006/relationships'>"
                        + "<sheets><sheet name='Data' sheetId='1' r:id='one'/></sheets></workbook>",
                "xl/_rels/workbook.xml.rels",
                "<Relationships><Relationship Id='one' Target='worksheets/sheet1.xml'/></Relationships>",
                "xl/worksheets/sheet1.xml",
                Stream.of(cells)
                        .map(cell -> "<row><c><v>1</v></c>" + cell + "</row>")
                        .collect(joining(
                                "",
                                "<?xml version='1.0'?><worksheet " + main
                                        + "><sheetData><row><c t='inlineStr'><is><t>k</t></is></c>"
                                        + "<c t='inlineStr'><is><t>v</t></is></c></row>",
                                "</sheetData></worksheet>")));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (var part : parts.entrySet()) {
                zip.putNextEntry(new ZipEntry(part.getKey()));
                zip.write(part.getValue().getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            decimal   | <c><v>1.5</v></c>                                                      | 1.5
            decimal   | <c t="str"><f>IF(A1, "", 1)</f><v></v></c>                             | ∅
            text      | <c t="str"><f>A1</f><v>a &amp; b</v></c>                               | a & b
            timestamp | <c t="d"><v>2024-05-21T08:30:00.25</v></c>                             | 2024-05-21T08:30:00.250Z
            date      | <c t="d"><f>TODAY()</f><v>2024-05-21T00:00:00Z</v></c>                 | 2024-05-21
            text      | <c t="inlineStr"><is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is></c> | 東京
            """)
    void theRarerKindsOfCellAreRead(String type, String cell, String expected) throws IOException {
        assertThat(Reading.rows(Reading.input("k: text, v: " + type, ""), bareWorkbook(cell)))
                .containsExactly("1|" + expected);
    }

    @Test
    void anEmptyNumberIsStillAFormulaThatWasNeverCalculated() throws IOException {
        assertThat(Reading.rows(
                        Reading.input("k: text, v: text", ""),
                        bareWorkbook("<c t='str'><f>A1</f><v/></c>", "<c><f>1+1</f><v/></c>")))
                .startsWith("1|∅")
                .last()
                .asString()
                .contains("never calculated");
    }

    @Test
    void aPathReadsIntoParquetsStructsListsAndMaps() throws IOException {
        Input input = Reading.input(
                "id: text, tag: {type: text, path: extra.tags.0}, size: {type: integer, path: extra.sizes.s}", "");

        assertThat(Reading.rows(input, Files.readAllBytes(Path.of("src/test/resources/files/types-snappy.parquet"))))
                .containsExactly("北京|a|1", "007|∅|∅");
    }

    @Test
    void aParquetMapWithoutValuesHasNullForEachKey(@TempDir Path folder) throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType(
                "message m { required int32 k; optional group v (MAP) { repeated group key_value { required binary key (STRING); } } }");
        Path file = folder.resolve("keys.parquet");
        Group row = new SimpleGroupFactory(schema).newGroup().append("k", 1);
        row.addGroup("v").addGroup("key_value").append("key", "a");
        try (var writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new PlainParquetConfiguration())
                .withType(schema)
                .build()) {
            writer.write(row);
        }

        assertThat(Reading.rows(Reading.input("k: integer, v: json", ""), Files.readAllBytes(file)))
                .containsExactly("1|{\"a\":null}");
    }
}
