package dev.tidemark.ingest.draft;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.tidemark.definition.FieldPath;
import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Type;
import dev.tidemark.definition.Unit;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.Dates;
import dev.tidemark.ingest.value.Dialect;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.ingest.value.Numbers;
import dev.tidemark.ingest.value.Readings;
import dev.tidemark.ingest.value.Spelling;
import dev.tidemark.ingest.value.TypedCell;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

    private static final Pattern CLOCK =
            Pattern.compile("(?i)([01]?\\d|2[0-4]):[0-5]\\d(:[0-6]\\d(\\.\\d+)?)?( ?[ap]m|z|[+-]\\d\\d(:?\\d\\d)?)?");

    /** JSON exports write a large count of time as a string, so that JavaScript does not round it. */
    private static final Pattern EPOCH = Pattern.compile("\\d{10,19}");

    final FieldPath path;
    final UnitProfile units;
    private String name;
    private @Nullable FieldPath otherPath;
    private final boolean hasTimeName;
    private final boolean hasIdName;
    private final ShortYears shortYears;
    private final Set<String> words = new LinkedHashSet<>();
    private long clocks;
    private long truthValues;
    private boolean isText;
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
     * @param isUnnamed whether its name was made up, and so says nothing against its being a time
     */
    Profile(
            FieldPath path,
            String name,
            @Nullable Type declared,
            boolean mayBeKey,
            boolean isUnnamed,
            FileSettings.@Nullable DateOrder order) {
        this.path = path;
        this.name = name;
        this.declared = declared;
        mostDistinct = mayBeKey ? MAX_DISTINCT : FEW_VALUES + 1;
        hasIdName = Vocabulary.ID.has(name);
        hasTimeName = isUnnamed
                || Stream.of(Vocabulary.TIME, Vocabulary.START, Vocabulary.END).anyMatch(role -> role.has(name));
        shortYears = new ShortYears(hasTimeName, order);
        units = new UnitProfile(path.last(), !hasIdName);
    }

    String name() {
        return name;
    }

    void rename(String other) {
        name = other;
    }

    /** Adds a place to read it from, when the first has no value. */
    void alsoAt(@Nullable FieldPath other) {
        otherPath = other;
    }

    /** Declares it as text whatever its values are, so that it can match a text column. */
    void makeText() {
        isText = true;
    }

    void add(Object cell, Dialect dialect) {
        String text = cell.toString();
        String plain = Spelling.plain(text);
        if (Spelling.isNull(plain)
                || plain.equals("infinity")
                || plain.equals("-infinity")
                || (hasTimeName && Dates.isZero(plain))) {
            return;
        }
        values++;
        if (distinct.size() < mostDistinct && tracked < MAX_DISTINCT) {
            tracked++;
            distinct.add(Hashing.komihash5_0().hashCharsToLong(text));
        }
        TypedCell.Kind kind = cell instanceof TypedCell known ? known.kind() : null;
        addSpelling(plain);
        hasJson |= kind == TypedCell.Kind.JSON;
        boolean isSpelled = kind == null
                && (dialect == Dialect.COMMAS
                        || dialect == Dialect.LOCAL
                        || (hasTimeName && EPOCH.matcher(plain).matches()));
        if (!(TypedCell.Kind.isNumber(kind) || isSpelled) || !addNumber(plain, isSpelled)) {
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

    private void addSpelling(String plain) {
        shortYears.add(plain);
        if (words.size() <= FEW_VALUES && plain.length() < 100) {
            words.add(plain);
        }
        clocks += clocks + 1 == values && CLOCK.matcher(plain).matches() ? 1 : 0;
        truthValues += truthValues + 1 == values && Spelling.bool(plain) != null ? 1 : 0;
        units.add(plain);
    }

    private boolean addNumber(String plain, boolean isSpelled) {
        Readings readings = Numbers.read(plain);
        boolean isCode = plain.startsWith("+")
                || (plain.length() > 1 && plain.charAt(0) == '0' && Character.isDigit(plain.charAt(1)));
        if (readings.isEmpty() || isCode || (isSpelled && hasIdName && !plain.matches("-?\\d{1,18}"))) {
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
        if (isText) {
            return Type.TEXT;
        }
        if (format() != null) {
            return shortYears
                            .pattern()
                            .filter(pattern -> !pattern.contains("mm"))
                            .isPresent()
                    ? Type.DATE
                    : Type.TIMESTAMP;
        }
        if (unit().isPresent()) {
            return Type.DECIMAL;
        }
        if (declared == null && truthValues == values && Vocabulary.DELETED.has(name)) {
            return Type.BOOLEAN;
        }
        if (declared != null || values == 0) {
            return declared != null ? declared : hasTimeName ? Type.TIMESTAMP : Type.TEXT;
        }
        if (hasJson || jsonTexts == values) {
            return Type.JSON;
        }
        boolean areTimes =
                times > 0 && values - times <= (hasTimeName ? 1 : 0) + values / TIME_TOLERANCE && 2 * times > values;
        if (areTimes && (numbers < times || hasTimeName)) {
            return hasClock ? Type.TIMESTAMP : Type.DATE;
        }
        if (numbers == values) {
            return integers == values ? Type.INTEGER : Type.DECIMAL;
        }
        return booleans == values && (hasWordForTruth || truths.size() == 2) ? Type.BOOLEAN : Type.TEXT;
    }

    /**
     * The epoch format, such as {@code epoch_ms}, under which all the column's numbers fall in the years 2001 to 2096.
     * Failing that, a pattern with a two-digit year. Null if there is none, or if the column's name does not suggest a
     * time.
     */
    private @Nullable String format() {
        if (shortYears.pattern().isPresent()) {
            return shortYears.pattern().get();
        }
        long unit = 1;
        for (String format : List.of("epoch_s", "epoch_ms", "epoch_us", "epoch_ns")) {
            if (values > 0
                    && numbers == values
                    && least >= 1_000_000_000 * unit
                    && greatest < 4_000_000_000L * unit
                    && hasTimeName) {
                return format;
            }
            unit *= 1000;
        }
        return null;
    }

    /** The unit of its numbers, if anything names one. */
    Optional<Unit> unit() {
        return units.unit(values > 0 && numbers == values);
    }

    /** Whether all its values are times of day. */
    boolean isClock() {
        return values > 0 && clocks == values;
    }

    /** Its values, if it has few; otherwise some of them. */
    Set<String> words() {
        return words;
    }

    /** Its line under {@code columns}. */
    String declaration() {
        List<String> details = new ArrayList<>();
        String format = isText ? null : format();
        if (format != null) {
            details.add("format: "
                    + (format.startsWith("epoch_") ? format : Quoting.yaml(format) + ", pivot: " + ShortYears.PIVOT));
        }
        unit().filter(any -> type().isNumber()).ifPresent(unit -> details.add("unit: " + Quoting.yaml(unit.symbol())));
        units.namedIn()
                .filter(any -> type().isNumber() && unit().isPresent())
                .ifPresent(column -> details.add("unit_column: " + column.name));
        if (path.isNested()) {
            details.add("path: "
                    + (otherPath == null ? Quoting.path(path) : List.of(Quoting.path(path), Quoting.path(otherPath))));
        } else if (!path.header().equals(name)) {
            details.add("header: " + Quoting.yaml(path.header()));
        }
        return name + ": " + (details.isEmpty() ? type() : "{type: " + type() + ", " + String.join(", ", details) + "}")
                + remark().map(remark -> "  # " + Quoting.comment(remark)).orElse("");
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

    /** How many rows repeat a value, in words. */
    String describeRepeats() {
        return Words.count(repeats(), "row") + (tracked < values ? " of the first " + Words.number(tracked) : "");
    }

    /** What the user must decide before the column can be a time. */
    Optional<String> doubt() {
        return Optional.of(shortYears.rivals())
                .filter(rivals -> !rivals.isEmpty())
                .map(rivals -> "its dates can be " + String.join(" or ", rivals)
                        + ". Give it a type and that 'format', or draft again with --date-order");
    }

    /** Whether it counts from 1970 in whole seconds, as a serial number might seem to. */
    boolean isEpochSeconds() {
        return "epoch_s".equals(format());
    }

    /** Why the type may not be the one that the user expects. */
    private Optional<String> remark() {
        if (doubt().isPresent()) {
            return doubt();
        }
        if (shortYears.pattern().isPresent()) {
            return Optional.of("two digits stand for the hundred years from the pivot");
        }
        if (values == 0 && declared == null) {
            return Optional.of("no values to tell its type by");
        }
        return type() == Type.TEXT && firstNotANumber != null && 2 * numbers >= values && numbers > 0
                ? Optional.of("not a number, because of " + Words.quote(firstNotANumber))
                : Optional.empty();
    }
}
