package dev.tidemark.ingest.value;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What abbreviations such as EST mean. Java's own names differ between its releases, and stand for whole regions: it
 * takes IST for Iceland, and EST for summer time in July.
 */
final class ZoneLetters {
    /** One meaning of some letters. It is the usual one if no input's zone is needed to choose it. */
    private record Meaning(String letters, ZoneId zone, String place, Pattern chosenBy) {
        boolean isUsual() {
            return place.isEmpty();
        }
    }

    private static final Map<String, List<Meaning>> MEANINGS = read();

    private ZoneLetters() {}

    private static Map<String, List<Meaning>> read() {
        try (CsvReader<CsvRecord> table = CsvReader.builder()
                .ofCsvRecord(requireNonNull(ZoneLetters.class.getResourceAsStream("zone-letters.csv")))) {
            return table.stream()
                    .skip(1)
                    .map(row -> new Meaning(
                            row.getField(0),
                            ZoneId.of(row.getField(1)),
                            row.getField(2),
                            Pattern.compile(row.getField(3))))
                    .collect(Collectors.groupingBy(Meaning::letters));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static boolean isKnown(String letters) {
        return MEANINGS.containsKey(letters.toUpperCase(Locale.ROOT));
    }

    /**
     * The meaning of known letters in an input with some zone.
     *
     * @throws BadCell if they have several, and the zone chooses none
     */
    static ZoneId zone(String letters, ZoneId ofInput) {
        List<Meaning> meanings = requireNonNull(MEANINGS.get(letters.toUpperCase(Locale.ROOT)));
        return meanings.stream()
                .filter(meaning -> meaning.zone.equals(ofInput)
                        || meaning.chosenBy.matcher(ofInput.getId()).matches())
                .findFirst()
                .or(() -> meanings.stream().filter(Meaning::isUsual).findFirst())
                .orElseThrow(() -> new BadCell("has the ambiguous zone " + letters + ", which is "
                        + meanings.stream()
                                .map(meaning -> meaning.zone + " in " + meaning.place)
                                .collect(joining(" or "))
                        + ". Give the input the 'zone' of the place that is meant"))
                .zone;
    }
}
