package dev.tidemark.ingest.draft;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.Dates;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.ingest.value.Numbers;
import dev.tidemark.ingest.value.Readings;
import dev.tidemark.ingest.value.Spelling;
import dev.tidemark.ingest.value.TypedCell;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Statistics on one column's cells, from which its type is inferred. A type is chosen only if it loses nothing, so 007
 * and +47123 stay text.
 */
final class Profile {
    static final int FEW_VALUES = 20;
    private static final int MAX_DISTINCT = 100_000;
    /** A column still counts as a time if one cell in this many is not one, because a stream needs a time column. */
    private static final int TIME_TOLERANCE = 20;

    private static final Pattern TIME_NAME = Pattern.compile(
            "(.*_)?(time|timestamp|ts|date|datetime|day|at|on|epoch|created|updated|until|(valid|effective)_(from|to))(_(s|ms|us|utc))?");
    private static final Pattern ID_NAME = Pattern.compile("(.*_)?(id|uuid|guid|key|code|no|number|sku)");

    final String header;
    final String name;
    private final @Nullable Type declared;
    private final int mostDistinct;

    private final Set<Long> distinct = new HashSet<>();
    private final Set<Boolean> truths = new HashSet<>();
    private long tracked;
    private long values;
    private long numbers;
    private long integers;
    private long booleans;
    private long times;
    private boolean hasClock;
    private boolean hasJson;
    private boolean hasWordForTruth;
    private long jsonTexts;
    private long least = Long.MAX_VALUE;
    private long greatest = Long.MIN_VALUE;
    private @Nullable String firstNotANumber;

    /**
     * Starts an empty profile.
     *
     * @param declared the type that the source declares, or null
     * @param mayBeKey whether to track enough distinct values to judge if the column is unique
     */
    Profile(String header, String name, @Nullable Type declared, boolean mayBeKey) {
        this.header = header;
        this.name = name;
        this.declared = declared;
        mostDistinct = mayBeKey ? MAX_DISTINCT : FEW_VALUES + 1;
    }

    static boolean isIdName(String name) {
        return ID_NAME.matcher(name).matches();
    }

    void add(Object cell, Dialect dialect) {
        String text = cell.toString();
        String plain = Spelling.plain(text);
        if (Spelling.isNull(plain) || plain.equals("infinity") || plain.equals("-infinity")) {
            return;
        }
        values++;
        if (distinct.size() < mostDistinct && tracked < MAX_DISTINCT) {
            tracked++;
            distinct.add(Hashing.komihash5_0().hashCharsToLong(text));
        }
        TypedCell.Kind kind = cell instanceof TypedCell known ? known.kind() : null;
        hasJson |= kind == TypedCell.Kind.JSON;
        boolean isSpelled = kind == null && (dialect == Dialect.COMMAS || dialect == Dialect.LOCAL);
        if (!(kind == TypedCell.Kind.NUMBER || isSpelled) || !addNumber(plain, isSpelled)) {
            firstNotANumber = firstNotANumber == null ? text : firstNotANumber;
        }
        if (booleans + 1 == values && (kind == TypedCell.Kind.BOOLEAN || isSpelled)) {
            addBoolean(plain);
        }
        if (values - times <= 100 + values / TIME_TOLERANCE
                && !Dates.read(plain).isEmpty()) {
            times++;
            hasClock = hasClock || plain.contains(":") || plain.matches("(?i).*(\\dt\\d|[ap]\\.?m\\.?$).*");
        }
        if (jsonTexts + 1 == values && dialect != Dialect.JSON && JsonText.isStructure(text)) {
            jsonTexts++;
        }
    }

    private boolean addNumber(String plain, boolean isSpelled) {
        Readings readings = Numbers.read(plain);
        boolean isCode = plain.startsWith("+")
                || (plain.length() > 1 && plain.charAt(0) == '0' && Character.isDigit(plain.charAt(1)));
        if (readings.isEmpty() || isCode || (isSpelled && isIdName(name) && !plain.matches("-?\\d{1,18}"))) {
            return false;
        }
        numbers++;
        BigDecimal value = (BigDecimal) requireNonNull(readings.first() != null ? readings.first() : readings.second());
        boolean isCertain = readings.evidence() != null || Objects.equals(readings.first(), readings.second());
        if (isCertain && value.scale() == 0 && value.unscaledValue().bitLength() < Long.SIZE) {
            integers++;
        }
        long rounded = (long) value.doubleValue();
        least = Math.min(least, rounded);
        greatest = Math.max(greatest, rounded);
        return true;
    }

    private void addBoolean(String plain) {
        Boolean truth = Spelling.bool(plain);
        if (truth != null) {
            booleans++;
            truths.add(truth);
            hasWordForTruth |= plain.equalsIgnoreCase("true") || plain.equalsIgnoreCase("false");
        }
    }

    Type type() {
        if (format() != null) {
            return Type.TIMESTAMP;
        }
        if (declared != null || values == 0) {
            return declared != null ? declared : hasTimeName() ? Type.TIMESTAMP : Type.TEXT;
        }
        if (hasJson || jsonTexts == values) {
            return Type.JSON;
        }
        boolean areTimes =
                times > 0 && values - times <= (hasTimeName() ? 1 : 0) + values / TIME_TOLERANCE && 2 * times > values;
        if (areTimes && (numbers < times || hasTimeName())) {
            return hasClock ? Type.TIMESTAMP : Type.DATE;
        }
        if (numbers == values) {
            return integers == values ? Type.INTEGER : Type.DECIMAL;
        }
        return booleans == values && (hasWordForTruth || truths.size() == 2) ? Type.BOOLEAN : Type.TEXT;
    }

    /**
     * The epoch format, such as {@code epoch_ms}, under which all the column's numbers fall in the years 2001 to 2096.
     * Null if there is none, or if the column's name does not suggest a time.
     */
    @Nullable
    String format() {
        long unit = 1;
        for (String format : List.of("epoch_s", "epoch_ms", "epoch_us")) {
            if (values > 0
                    && numbers == values
                    && least >= 1_000_000_000 * unit
                    && greatest < 4_000_000_000L * unit
                    && hasTimeName()) {
                return format;
            }
            unit *= 1000;
        }
        return null;
    }

    boolean hasTimeName() {
        return TIME_NAME.matcher(name).matches();
    }

    /** The cells that are not NULL. */
    long values() {
        return values;
    }

    int distinct() {
        return distinct.size();
    }

    /** How many of the first values repeat an earlier one; -1 if they were not counted. */
    long repeats() {
        return mostDistinct == MAX_DISTINCT ? tracked - distinct.size() : -1;
    }

    /** Why the type may not be the one that the user expects. */
    Optional<String> remark() {
        if (values == 0 && declared == null) {
            return Optional.of("no values to tell its type by");
        }
        return type() == Type.TEXT && firstNotANumber != null && 2 * numbers >= values && numbers > 0
                ? Optional.of("not a number, because of " + Words.quote(firstNotANumber))
                : Optional.empty();
    }
}
