package dev.tidemark.ingest.value;

import dev.tidemark.definition.Unit;
import dev.tidemark.definition.UnitSettings;
import dev.tidemark.definition.Words;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts one column's numbers to its unit. */
public final class Quantities {
    private static final int MAX_UNITS_KEPT = 1000;
    private static final Pattern WITH_UNIT =
            Pattern.compile("([-+]?[\\d.,'’ ]{0,3000}\\d(?:[eE][-+]?\\d+)?) *([\\p{L}°%\\[/].{0,39})");
    private static final Pattern IN_HEADER = Pattern.compile("(?s)(.*?\\S)\\s*(?:\\[(.+)]|\\((.+)\\))");

    /** A text without its unit, and that unit if it had one. */
    public record Split(String rest, @Nullable String unit) {}

    private final UnitSettings settings;
    private final Map<String, UnaryOperator<BigDecimal>> converters = new HashMap<>();

    Quantities(UnitSettings settings) {
        this.settings = settings;
    }

    /** Splits a {@link Spelling#plain} text such as {@code 1.2 V}. */
    public static Split ofCell(String plain) {
        Matcher parts = WITH_UNIT.matcher(plain);
        return !plain.isEmpty() && Numbers.read(plain).isEmpty() && parts.matches()
                ? new Split(parts.group(1), parts.group(2))
                : new Split(plain, null);
    }

    /** Splits a header such as {@code voltage [V]} or {@code voltage (V)}. */
    public static Split ofHeader(String header) {
        Matcher parts = IN_HEADER.matcher(header);
        return (header.endsWith("]") || header.endsWith(")")) && parts.matches()
                ? new Split(parts.group(1), Objects.requireNonNullElse(parts.group(2), parts.group(3)))
                : new Split(header, null);
    }

    /**
     * Converts a number from the unit that its source names.
     *
     * @param symbol that unit; null if the source names none
     */
    BigDecimal convert(BigDecimal number, @Nullable String symbol) {
        Unit assumed = settings.assumed();
        if (symbol == null && assumed == null && !settings.namedIn().isEmpty()) {
            throw new BadCell("has no unit, and none is in "
                    + Words.quote(settings.namedIn().get(0).toString()));
        }
        if (converters.size() > MAX_UNITS_KEPT) {
            converters.clear();
        }
        BigDecimal converted = converters
                .computeIfAbsent(
                        symbol != null ? symbol : (assumed != null ? assumed : settings.stored()).symbol(),
                        this::converter)
                .apply(number);
        if (!Numbers.fits(converted)) {
            throw new BadCell("has more than " + Words.count(Limits.DIGITS, "digit") + " in " + settings.stored());
        }
        return converted;
    }

    private UnaryOperator<BigDecimal> converter(String symbol) {
        // Where a temperature is expected, these letters cannot mean coulombs and farads.
        boolean isDegrees =
                symbol.matches("[CF]") && settings.stored().dimension().equals(Map.of("K", 1));
        Unit unit = Unit.parse(isDegrees ? "°" + symbol : symbol)
                .orElseThrow(() -> new BadCell("has the unknown unit " + Words.quote(symbol)));
        if (!unit.convertsTo(settings.stored())) {
            throw new BadCell("is in " + Words.quote(symbol) + ", which does not convert to " + settings.stored());
        }
        return unit.converterTo(settings.stored());
    }
}
