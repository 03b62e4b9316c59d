package dev.tidemark.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Input;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            integer   | 1,234,567                       | 1234567
            integer   | 1,234                           | 1234
            integer   | 12.0                            | 12
            integer   | 1.2e3                           | 1200
            integer   | -9223372036854775808            | -9223372036854775808
            integer   | ۱۲۳                             | 123
            integer   | １２３                           | 123
            integer   | N/A                             | ∅
            decimal   | 1.234                           | 1.234
            decimal   | 1,234.50                        | 1234.5
            decimal   | 1.234,50                        | 1234.5
            decimal   | 0,125                           | 0.125
            decimal   | 1 234,5                         | 1234.5
            decimal   | 1'234.5                         | 1234.5
            decimal   | 12,34,567.8                     | 1234567.8
            decimal   | ۱٬۲۳۴٫۵                         | 1234.5
            decimal   | (12.5)                          | -12.5
            decimal   | 12.5-                           | -12.5
            decimal   | −.5                             | -0.5
            decimal   | \\N                             | ∅
            boolean   | Yes                             | true
            boolean   | F                               | false
            boolean   | 否                              | false
            text      | NA                              | NA
            text      | NULL                            | NULL
            text      | 007                             | 007
            text      | 1e3                             | 1e3
            text      | ۱۲۳                             | ۱۲۳
            json      | null                            | null
            date      | 2026/1/31                       | 2026-01-31
            date      | 20260131                        | 2026-01-31
            date      | 2026年1月31日                    | 2026-01-31
            date      | 31-JAN-2026                     | 2026-01-31
            date      | January 31st, 2026              | 2026-01-31
            date      | 03.04.2026                      | 2026-04-03
            date      | 04/04/2026                      | 2026-04-04
            date      | 2026-01-31 00:00:00             | 2026-01-31
            timestamp | 2026-01-31 9:30                 | 2026-01-31T09:30:00Z
            timestamp | 1/31/2026 12:05 AM              | 2026-01-31T00:05:00Z
            timestamp | 1/31/2026, 12:05:07 p.m.        | 2026-01-31T12:05:07Z
            timestamp | 2026/1/31 下午3:00:00            | 2026-01-31T15:00:00Z
            timestamp | Sat, 31 Jan 2026 09:30:00 GMT   | 2026-01-31T09:30:00Z
            timestamp | 31/Jan/2026:09:30:00 -0500      | 2026-01-31T14:30:00Z
            timestamp | 20260131T093000Z                | 2026-01-31T09:30:00Z
            timestamp | 2026-01-31T09:30:00-00:30       | 2026-01-31T10:00:00Z
            timestamp | 2026-01-31 09:30:00,25 UTC      | 2026-01-31T09:30:00.250Z
            timestamp | 2026-01-31 09:30 Asia/Tehran    | 2026-01-31T06:00:00Z
            timestamp | 1969-12-31T23:59:59.9999999Z    | 1969-12-31T23:59:59.999999Z
            {type: timestamp, format: epoch_ms} | -0.0005 | 1969-12-31T23:59:59.999999Z
            {type: date, format: dd/MM/yy}      | 03/04/26 | 2026-04-03
            {type: date, format: dd/MM/yy, pivot: 1930} | 03/04/30 | 1930-04-03
            {type: date, format: dd/MM/yy, pivot: 1930} | 03/04/29 | 2029-04-03
            date      | 0000-00-00                      | ∅
            timestamp | 0000-00-00 00:00:00.000000      | ∅
            timestamp | 2024-02-28T24:00Z               | 2024-02-29T00:00:00Z
            timestamp | 2017-01-01T05:29:60.5+05:30     | 2016-12-31T23:59:59.999999Z
            timestamp | 2024-05-21 10:00:00.5 +0200 CEST m=-3.25 | 2024-05-21T08:00:00.500Z
            timestamp | 2024-05-21 05:00:00 -0300 -03   | 2024-05-21T08:00:00Z
            timestamp | 2024-07-01 03:00:00 EST         | 2024-07-01T08:00:00Z
            timestamp | Mon Jul  1 09:00:00 CET 2024    | 2024-07-01T08:00:00Z
            timestamp | Tue May 21 2024 13:30:00 GMT+0530 (India Standard Time) | 2024-05-21T08:00:00Z
            {type: timestamp, format: "dd.MM.yyyy kk:mm"}       | 31.12.2024 24:00 | 2025-01-01T00:00:00Z
            {type: timestamp, format: "dd.MM.yyyy kk:mm"}       | 31.12.2024 24:30 | 2024-12-31T00:30:00Z
            {type: timestamp, format: "EEE dd.MM.yy HH:mm:ss"}  | Tue 31.12.24 24:00:00 | 2025-01-01T00:00:00Z
            {type: timestamp, format: "M/d/yyyy h:mm:ss a z"}   | 12/31/2016 6:59:60 PM EST | 2016-12-31T23:59:59.999999Z
            {type: timestamp, format: "yyyy-MM-dd HH:mm Z z"}   | 2024-05-21 13:30 +0530 IST | 2024-05-21T08:00:00Z
            {type: timestamp, format: "yyyy-MM-dd HH:mm z"}     | 2024-05-21 08:00 UTC | 2024-05-21T08:00:00Z
            {type: timestamp, format: "yyyy-MM-dd HH:mm z"}     | 2024-05-21 11:00 GMT+03:00 | 2024-05-21T08:00:00Z
            {type: timestamp, format: "yyyy-MM-dd HH:mm z"}     | 2024-05-21 17:00 Asia/Tokyo | 2024-05-21T08:00:00Z
            {type: timestamp, format: "yyyy-MM-dd HH:mm zzzz"}  | 2024-11-03 01:30 Eastern Standard Time | 2024-11-03T06:30:00Z
            {type: integer, unit: mV}       | 1.2 V       | 1200
            {type: integer, unit: mV}       | 1200        | 1200
            {type: decimal, unit: V}        | -1.2e3µV    | -0.0012
            {type: decimal, unit: kWh}      | 7.2 MJ      | 2
            {type: decimal, unit: kg}       | 1,000.5 lb  | 453.819166185
            {type: decimal, unit: m}        | 1 ft        | 0.3048
            {type: decimal, unit: km/h}     | 60 mph      | 96.56064
            {type: decimal, unit: m/s2}     | 981 cm/s²   | 9.81
            {type: decimal, unit: °C}       | 98.6 °F     | 37
            {type: decimal, unit: °F}       | 0 K         | -459.67
            {type: decimal, unit: K}        | 20 C        | 293.15
            {type: decimal, unit: MB}       | 1 MiB       | 1.048576
            {type: decimal, unit: Mbps}     | 1 MB/s      | 8
            {type: decimal, unit: Ω}        | 4.7 kohm    | 4700
            {type: decimal, unit: C}        | 1000 mAh    | 3600
            {type: decimal, unit: kPa}      | 1013.25 mbar | 101.325
            {type: decimal, unit: dB}       | -3 dB       | -3
            {type: decimal, unit: ppm}      | 0.04%       | 400
            {type: decimal, unit: h}        | 20 min      | 0.3333333333333333333333333333333333
            {type: decimal, unit: W, default_unit: kW} | 1.5 | 1500
            """)
    void usualSpellingsAreRead(String type, String text, String expected) {
        assertThat(Reading.cell(type, text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            integer   | 1.234                    | not a whole number
            integer   | 9223372036854775808      | 64-bit
            integer   | 1.23457E+15              | lost its last digits
            integer   | 1,23,4                   | not an integer
            decimal   | 12%                      | not a decimal
            decimal   | $12                      | not a decimal
            decimal   | -                        | not a decimal
            decimal   | 1 2                      | not a decimal
            decimal   | inf                      | not a decimal
            decimal   | 1e999999999              | not a decimal
            boolean   | 2                        | not true or false
            date      | 2026-02-30               | not a date
            date      | 03/04/26                 | 'format'
            date      | 2026-01-31 09:30:00      | time of day
            date      | ۱۴۰۴/۱۰/۰۴               | Hijri
            timestamp | 46053.5                  | is a number
            timestamp | 1769851800               | epoch_s
            timestamp | 2026-01-31 09:30 CST     | -06:00 in North America or +08:00 in China
            timestamp | 2026-01-31 09:30 XYZ     | not a timestamp
            timestamp | 2026-01-31 24:00:01      | not a timestamp
            timestamp | 2026-01-31 09:30:60      | not a timestamp
            {type: timestamp, format: "dd.MM.yyyy HH:mm"} | 30.02.2024 24:00 | in the format
            {type: timestamp, format: "dd.MM.yyyy HH:mm"} | 28.02.2024 24:30 | in the format
            {type: decimal, unit: mV} | 3 A      | does not convert to mV
            {type: decimal, unit: V}  | 20 C     | does not convert to V
            {type: decimal, unit: mV} | 3 volts  | unknown unit 'volts'
            {type: decimal, unit: kB} | 3 mol    | does not convert
            {type: decimal, unit: mV} | V        | not a decimal
            {type: integer, unit: V}  | 1200 mV  | not a whole number
            timestamp | 2026-01-31 13:30 PM      | not a timestamp
            timestamp | infinity                 | only a validity bound
            json      | {"a": 1} 2               | not one JSON value
            json      | {"a": "\\u0000"}         | NUL
            json      | "\\ud800"                | surrogate
            json      | [1e999999]               | digits
            {type: timestamp, format: epoch_s} | 1769851800000 | outside the years
            """)
    void whatWouldBeMisreadIsABadCell(String type, String text, String reason) {
        assertThat(Reading.cell(type, text)).startsWith("2: [column v").contains(reason);
    }

    @Test
    void aLocalTimeThatOccursTwiceIsTheEarlierAndASkippedOneMovesForward() {
        assertThat(Reading.rows(
                        Reading.input("at: timestamp", "zone: Europe/Berlin"),
                        "at\n2026-10-25 02:30:00\n2026-03-29 02:30:00\n".getBytes(UTF_8)))
                .containsExactly("2026-10-25T00:30:00Z", "2026-03-29T01:30:00Z");
    }

    @Test
    void aLaterValueSettlesTheEarlierOnes() {
        assertThat(Reading.rows("d: date, n: decimal", "d;n\n03/04/2026;1.234\n03/14/2026;0,5\n"))
                .containsExactly("2026-03-04|1234", "2026-03-14|0.5");
        assertThat(Reading.rows("d: date, n: decimal", "d,n\n03/04/2026,1.234\n14/03/2026,\"0,5\"\n"))
                .containsExactly("2026-04-03|1234", "2026-03-14|0.5");
    }

    @Test
    void anotherColumnSettlesAColumnThatCannotTell() {
        assertThat(Reading.rows("a: date, b: date", "a,b\n03/04/2026,25/12/2026\n"))
                .containsExactly("2026-04-03|2026-12-25");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            date    | k,v/a,03-04-2026                | file:2 | --date-order dmy
            date    | k,v/a,13-04-2026/b,04-13-2026   | file:3 | other values of the column have the day first
            decimal | k;v/a;1.234                     | file:2 | --decimal-mark comma
            decimal | k,v/a,"1,234"                   | file:2 | decimal_mark
            decimal | k;v/a;1,5/b;1.5                 | file:3 | other values of the column have a decimal comma
            """)
    void aFileThatDoesNotSettleAQuestionIsRefusedWithTheSetting(String type, String file, String place, String words) {
        assertThatThrownBy(() -> Reading.rows("k: text, v: " + type, file.replace('/', '\n')))
                .isInstanceOf(TidemarkException.class)
                .hasMessageContainingAll(place, "column v", words);
    }

    @Test
    void settingsSettleItAndMakeTheOtherSpellingABadCell() {
        Input input = Reading.input(
                "d: date, n: decimal, t: text", "file: {date_order: mdy, decimal_mark: comma, nulls: ['NULL']}");

        assertThat(Reading.rows(input, "d;n;t\n03/04/2026;1.234;NULL\n03/04/2026;1.5;x\n".getBytes(UTF_8)))
                .containsExactly(
                        "2026-03-04|1234|∅", "3: [column n: '1.5' has a decimal point, but decimal_mark is comma]");
    }

    @Test
    void aColumnThatUsesTheHour24InBothWaysIsRefused() {
        assertThatThrownBy(() -> Reading.rows(
                        "k: text, at: {type: timestamp, format: 'dd.MM.yyyy kk:mm'}",
                        "k,at\na,01.05.2024 24:00\nb,02.05.2024 24:30\n"))
                .hasMessageContainingAll("file:3", "both 24:00");
    }
}
