package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.definition.Input;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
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
}
