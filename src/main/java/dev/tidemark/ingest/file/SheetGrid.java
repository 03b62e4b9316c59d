package dev.tidemark.ingest.file;

import dev.tidemark.TidemarkException;
import dev.tidemark.ingest.value.Limits;
import dev.tidemark.ingest.value.TypedCell;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.dhatim.fastexcel.reader.CellType;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.Sheet;
import org.jspecify.annotations.Nullable;

/** The lines of one sheet. A sheet stores dates as numbers, which only a cell's format tells apart. */
final class SheetGrid implements Grid {
    /** A spreadsheet keeps 15 digits; what a file has beyond them is the noise of binary fractions. */
    private static final MathContext KEPT = new MathContext(15, RoundingMode.HALF_EVEN);

    private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");
    private static final Pattern LITERALS = Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|general");
    private static final int LAST_SERIAL = 2_958_466;
    /** The day that Excel takes for 29 February 1900, which never was. */
    private static final int PHANTOM_DAY = 60;

    private static final long DAY_MILLIS = 86_400_000;

    /** How a cell's format displays its number. */
    private enum Shown {
        NUMBER,
        PERCENTAGE,
        DATE,
        TIME
    }

    private final String file;
    private final ReadableWorkbook book;
    private final boolean ownsBook;
    private final Stream<org.dhatim.fastexcel.reader.Row> stream;
    private final Iterator<org.dhatim.fastexcel.reader.Row> rows;
    private final Map<String, Shown> formats = new HashMap<>();

    SheetGrid(String file, ReadableWorkbook book, Sheet sheet, boolean ownsBook) throws IOException {
        this.file = file;
        this.book = book;
        this.ownsBook = ownsBook;
        try {
            stream = sheet.openStream();
        } catch (RuntimeException failure) {
            throw damaged(file, failure);
        }
        rows = stream.iterator();
    }

    static TidemarkException damaged(String file, RuntimeException failure) {
        return TidemarkException.input(
                file + " is damaged, or is not an xlsx workbook. Open it in a spreadsheet, and save it again.",
                failure);
    }

    @Override
    public @Nullable Line next() {
        try {
            while (rows.hasNext()) {
                org.dhatim.fastexcel.reader.Row row = rows.next();
                Line line = new Line(
                        row.getRowNum(),
                        row.stream()
                                .map(cell -> cell == null ? null : value(cell))
                                .toArray());
                if (line.extent() > 0) {
                    return line;
                }
            }
            return null;
        } catch (RuntimeException failure) {
            throw damaged(file, failure);
        }
    }

    private @Nullable Object value(org.dhatim.fastexcel.reader.Cell cell) {
        Object value = cell.getValue();
        String raw = Objects.toString(cell.getRawValue(), "");
        if (cell.getType() == CellType.ERROR || (cell.getType() == CellType.FORMULA && raw.matches("#[A-Z/0]+[!?]?"))) {
            return raw.equals("#N/A") ? raw : TypedCell.unreadable(raw, "is a spreadsheet's error");
        }
        if (value instanceof BigDecimal number) {
            return number(number, cell);
        }
        if (value instanceof Boolean flag) {
            return TypedCell.bool(flag);
        }
        if (value == null && cell.getFormula() != null) {
            return TypedCell.unreadable(
                    "=" + cell.getFormula(), "is a formula that was never calculated. Open the workbook, and save it");
        }
        String text = Objects.toString(value, "").strip();
        return text.isEmpty() ? null : text.contains("_x") ? unescaped(text) : text;
    }

    private static String unescaped(String text) {
        return ESCAPE.matcher(text)
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
    }

    private TypedCell number(BigDecimal number, org.dhatim.fastexcel.reader.Cell cell) {
        String format = Objects.toString(cell.getDataFormatString(), "");
        int id = Objects.requireNonNullElse(cell.getDataFormatId(), 0);
        Shown shown = formats.computeIfAbsent(id + format, key -> shown(id, format));
        if (Math.abs((long) number.scale()) > Limits.DIGITS) {
            return TypedCell.number(number.toString());
        }
        if (shown == Shown.DATE || shown == Shown.TIME) {
            return time(number, shown);
        }
        if (number.scale() < 0 && number.precision() - number.scale() > KEPT.getPrecision()) {
            return TypedCell.unreadable(
                    number.toString(), "has more than the 15 digits that a spreadsheet keeps. Store it as text");
        }
        String text = (number.scale() > 0 ? number.round(KEPT).stripTrailingZeros() : number).toPlainString();
        if (shown == Shown.PERCENTAGE) {
            return new TypedCell(TypedCell.Kind.FRACTION, text, "");
        }
        boolean isCode = format.matches("0{2,}") && text.matches("\\d+");
        return isCode && text.length() < format.length()
                ? new TypedCell(TypedCell.Kind.NUMBER, format.substring(text.length()) + text, "")
                : TypedCell.number(text);
    }

    private static Shown shown(int id, String format) {
        if ((id >= 14 && id <= 17) || id == 22 || (id >= 27 && id <= 31) || id == 36 || (id >= 50 && id <= 58)) {
            return Shown.DATE;
        }
        String letters = LITERALS.matcher(format.toLowerCase(Locale.ROOT)).replaceAll("");
        if (letters.contains("%")) {
            return Shown.PERCENTAGE;
        }
        if (letters.matches(".*([yd]|mmm).*")) {
            return Shown.DATE;
        }
        return letters.matches(".*[hs].*") || (id >= 32 && id <= 35) ? Shown.TIME : Shown.NUMBER;
    }

    /** Rounded to the millisecond, which is all that a spreadsheet keeps. */
    private TypedCell time(BigDecimal serial, Shown shown) {
        if (serial.signum() < 0 || serial.compareTo(BigDecimal.valueOf(LAST_SERIAL)) >= 0) {
            return TypedCell.unreadable(serial.toPlainString(), "is formatted as a date, but is outside the calendar");
        }
        long millis = serial.multiply(BigDecimal.valueOf(DAY_MILLIS))
                .setScale(0, RoundingMode.HALF_UP)
                .longValue();
        long day = millis / DAY_MILLIS;
        LocalTime time = LocalTime.ofNanoOfDay(millis % DAY_MILLIS * 1_000_000);
        String clock = DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        if (day == 0 || (shown == Shown.TIME && day < 10_000)) {
            return TypedCell.time(day == 0 ? clock : (24 * day + time.getHour()) + clock.substring(2));
        }
        LocalDate date = book.isDate1904()
                ? LocalDate.of(1904, 1, 1).plusDays(day)
                : LocalDate.of(1899, 12, day < PHANTOM_DAY ? 31 : 30).plusDays(day);
        return TypedCell.time(time.equals(LocalTime.MIDNIGHT) ? date.toString() : date + "T" + clock);
    }

    @Override
    public void close() {
        stream.close();
        try {
            if (ownsBook) {
                book.close();
            }
        } catch (IOException failure) {
            throw FileContent.unreadable(file, failure);
        }
    }
}
