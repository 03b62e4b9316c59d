package dev.tidemark.ingest;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.file.Format;
import dev.tidemark.ingest.value.Ambiguity;
import dev.tidemark.ingest.value.JsonText;
import dev.tidemark.model.Load;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Quarantine;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Writes a load's quarantined rows as a file that the user can correct and load. An extra column gives the reasons. */
public final class QuarantineExport {
    private static final String REASONS = "_quarantine_reasons";
    private static final QuoteStrategy KEEP_SPACES = new QuoteStrategy() {
        @Override
        public boolean quoteValue(int line, int field, String value) {
            return !value.equals(value.strip());
        }
    };

    private QuarantineExport() {}

    /** JSON Lines for a load of JSON, else CSV. */
    public static void write(Transaction transaction, Load load, PrintWriter out) {
        Quarantine quarantine = new Quarantine(transaction);
        if (load.origin().format().equals(Words.of(Format.JSON))) {
            quarantine.forEach(load.id(), entry -> out.println(jsonLine(entry)));
            return;
        }
        Set<String> names = new LinkedHashSet<>();
        quarantine.forEach(load.id(), entry -> names.addAll(cells(entry).keySet()));
        names.remove(REASONS);
        // Keep a file with decimal commas semicolon-separated. In comma-separated text, its 1.234 (meaning 1234) would
        // be read as a fraction.
        boolean hasDecimalCommas = load.origin().readWith().contains(Ambiguity.DECIMAL_MARK.flag() + " comma");
        CsvWriter csv = CsvWriter.builder()
                .fieldSeparator(hasDecimalCommas ? ';' : ',')
                .lineDelimiter(LineDelimiter.LF)
                .quoteStrategy(KEEP_SPACES)
                .bufferSize(0)
                .build(out);
        csv.writeRecord(Stream.concat(Stream.of(REASONS), names.stream()).toList());
        quarantine.forEach(load.id(), entry -> {
            Map<String, String> cells = cells(entry);
            csv.writeRecord(Stream.concat(
                            Stream.of(reasons(entry)), names.stream().map(name -> cells.getOrDefault(name, "")))
                    .toList());
        });
    }

    private static String reasons(Quarantine.Entry entry) {
        return "line " + entry.line() + ": " + String.join("; ", entry.reasons());
    }

    /** Adds the reasons to a row's JSON object. A line that was not an object is returned as it was. */
    private static String jsonLine(Quarantine.Entry entry) {
        if (entry.content().startsWith("{")) {
            String rest = entry.content().substring(1);
            return "{" + JsonText.quote(REASONS) + ": " + JsonText.quote(reasons(entry))
                    + (rest.equals("}") ? "" : ", ") + rest;
        }
        try (JsonParser parser = JsonText.parser(entry.content())) {
            parser.nextToken();
            return parser.getString();
        }
    }

    private static Map<String, String> cells(Quarantine.Entry entry) {
        Map<String, String> cells = new LinkedHashMap<>();
        try (JsonParser parser = JsonText.parser(entry.content())) {
            parser.nextToken();
            while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
                String name = parser.currentName();
                JsonToken value = parser.nextToken();
                cells.put(
                        name,
                        value.isStructStart()
                                ? JsonText.copy(parser)
                                : value == JsonToken.VALUE_NULL ? "" : parser.getString());
            }
        }
        return cells;
    }
}
