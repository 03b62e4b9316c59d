package dev.tidemark.definition;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.fhir.ucum.Component;
import org.fhir.ucum.DefinedUnit;
import org.fhir.ucum.ExpressionParser;
import org.fhir.ucum.Factor;
import org.fhir.ucum.Operator;
import org.fhir.ucum.Symbol;
import org.fhir.ucum.Term;
import org.fhir.ucum.UcumException;
import org.fhir.ucum.UcumModel;
import org.fhir.ucum.definitions.XmlDefinitionsParser;

/**
 * Looks units up in the Unified Code for Units of Measure (https://ucum.org). The library parses a code and defines its
 * parts. Its own conversions round to significant digits, so the parts are multiplied here, as a fraction.
 */
final class Ucum {
    private static final int LONGEST_SYMBOL = 40;
    private static final UcumModel MODEL = model();
    private static final Pattern WORD = Pattern.compile("\\[[^]]*]|\\{[^}]*}|[\\p{L}°_]+");

    /** Everyday symbols that UCUM lacks, or gives another meaning: its ft is a femtotonne, and its B a bel. */
    private static final Map<String, String> EVERYDAY = Stream.of("""
                    °C=Cel degC=Cel °F=[degF] degF=[degF] °=deg in=[in_i] ft=[ft_i] yd=[yd_i] mi=[mi_i] nmi=[nmi_i]
                    lb=[lb_av] lbs=[lb_av] oz=[oz_av] gal=[gal_us] mph=([mi_i]/h) kph=(km/h) kn=[kn_i] kt=[kn_i]
                    psi=[psi] mmHg=mm[Hg] inHg=[in_i'Hg] ppm=[ppm] ppb=[ppb] hp=[HP] BTU=[Btu_IT] Btu=[Btu_IT]
                    ha=har cc=cm3 rpm=(1/min) sec=s hr=h day=d days=d KB=kBy Kbps=(kbit/s)""".split("\\s+"))
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));

    /** The zero of each temperature scale, in its own degrees above absolute zero, and the unit of those degrees. */
    private static final Map<String, Map.Entry<String, String>> SCALES =
            Map.of("Cel", Map.entry("273.15", "K"), "[degF]", Map.entry("459.67", "[degR]"));

    /** UCUM defines these as plain numbers, which would let moles convert to bits, or to percent. */
    private static final Set<String> COUNTED = Set.of("mol", "bit");

    private final Map<String, Integer> dimension = new TreeMap<>();
    private BigDecimal numerator = BigDecimal.ONE;
    private BigDecimal denominator = BigDecimal.ONE;

    private Ucum() {}

    private static UcumModel model() {
        try (InputStream definitions = UcumModel.class.getResourceAsStream("/ucum-essence.xml")) {
            return new XmlDefinitionsParser().parse(definitions);
        } catch (IOException | UcumException broken) {
            throw new IllegalStateException(broken);
        }
    }

    static Optional<Unit> unit(String symbol) {
        if (symbol.isBlank() || symbol.length() > LONGEST_SYMBOL) {
            return Optional.empty();
        }
        String code = code(symbol);
        Map.Entry<String, String> scale = SCALES.getOrDefault(code, Map.entry("0", code));
        Ucum product = new Ucum();
        try {
            product.multiply(new ExpressionParser(MODEL).parse(scale.getValue()), 1);
        } catch (UcumException | NumberFormatException unknown) {
            return Optional.empty();
        }
        product.dimension.values().removeIf(power -> power == 0);
        return product.numerator.signum() > 0 && product.denominator.signum() > 0
                ? Optional.of(new Unit(
                        symbol,
                        product.dimension,
                        product.numerator,
                        product.denominator,
                        new BigDecimal(scale.getKey())))
                : Optional.empty();
    }

    private static String code(String symbol) {
        String plain = Normalizer.normalize(symbol.strip().replace('º', '°'), Normalizer.Form.NFKC)
                .replace('μ', 'u')
                .replace('−', '-')
                .replaceAll("(?<=[\\p{L}\\]])\\^", "")
                .replaceAll(" */ *", "/")
                .replaceAll("(?<=\\p{L}) *[·⋅* ] *", ".");
        return WORD.matcher(plain)
                .replaceAll(word -> Matcher.quoteReplacement(EVERYDAY.getOrDefault(
                        word.group(),
                        word.group()
                                .replaceFirst("(Ω|ohm)$", "Ohm")
                                .replaceFirst("^([kMGTP]?|[KMGT]i)B$", "$1By")
                                .replaceFirst("^([kMGT]?)bps$", "($1bit/s)")
                                .replaceFirst("^([umkMGT]?[WA])h$", "($1.h)"))));
    }

    private void multiply(Component component, int power) throws UcumException {
        if (component instanceof Term first) {
            int sign = 1;
            for (Term term = first; term != null; term = term.getTerm()) {
                if (term.hasComp()) {
                    multiply(term.getComp(), sign * power);
                }
                sign = term.getOp() == Operator.DIVISION ? -1 : 1;
            }
        } else if (component instanceof Factor factor) {
            scale(BigDecimal.valueOf(factor.getValue()), power);
        } else if (component instanceof Symbol symbol) {
            multiplyBySymbol(symbol, power * symbol.getExponent());
        }
    }

    private void multiplyBySymbol(Symbol symbol, int power) throws UcumException {
        if (symbol.hasPrefix()) {
            scale(new BigDecimal(symbol.getPrefix().getValue().asDecimal()), power);
        }
        String code = symbol.getUnit().getCode();
        // A special unit, such as the bel, is no multiple of another. Like a base unit, it converts only to itself.
        if (symbol.getUnit() instanceof DefinedUnit defined && !defined.isSpecial() && !COUNTED.contains(code)) {
            scale(new BigDecimal(defined.getValue().getValue().asDecimal()), power);
            multiply(new ExpressionParser(MODEL).parse(defined.getValue().getUnit()), power);
        } else {
            dimension.merge(code, power, Integer::sum);
        }
    }

    private void scale(BigDecimal factor, int power) {
        numerator = numerator.multiply(factor.pow(Math.max(0, power)));
        denominator = denominator.multiply(factor.pow(Math.max(0, -power)));
    }
}
