package dev.tidemark.ingest.draft;

import dev.tidemark.definition.FieldPath;
import dev.tidemark.definition.Words;
import dev.tidemark.ingest.value.JsonText;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes a user's text safe to use as a name, in YAML, or in a shell command. */
final class Quoting {
    private static final int LONGEST_NAME = 40;
    private static final Pattern RESERVED =
            Pattern.compile("window_start|window_end|xmin|xmax|cmin|cmax|ctid|tableoid|null|true|false");
    private static final Pattern UNPRINTABLE =
            Pattern.compile("[\\x7f-\\x9f\\u2028\\u2029\\ufeff\\ufffe\\uffff\\p{Cs}]");

    private Quoting() {}

    /**
     * Turns a text into a valid name that is not in {@code taken}, and adds it there. For example, "Order ID" becomes
     * {@code order_id}, or {@code order_id_2} if that is taken.
     */
    static String name(String text, String otherwise, Set<String> taken) {
        String name = Normalizer.normalize(text, Normalizer.Form.NFKD)
                .replaceAll("\\p{M}", "")
                .replace("ß", "ss")
                .replaceAll("(?<=[a-z0-9])(?=[A-Z])", "_")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "_");
        name = name.substring(0, Math.min(name.length(), LONGEST_NAME)).replaceAll("^_|_$", "");
        if (name.isEmpty()) {
            name = otherwise;
        } else if (Character.isDigit(name.charAt(0))) {
            name = otherwise.replaceFirst("_\\d+$", "") + "_" + name;
        } else if (RESERVED.matcher(name).matches()) {
            name += "_value";
        }
        String free = name;
        for (int number = 2; !taken.add(free); number++) {
            free = name + "_" + number;
        }
        return free;
    }

    /** A YAML string in quotes. */
    static String yaml(String text) {
        return escaped(JsonText.quote(text));
    }

    /** A path in YAML, in quotes unless it is plain. */
    static String path(FieldPath path) {
        return path.toString().matches("[A-Za-z_][\\w.]*") ? path.toString() : yaml(path.toString());
    }

    /** Text for a YAML comment, on one line. */
    static String comment(String text) {
        return escaped(Words.printable(text));
    }

    private static String escaped(String text) {
        return UNPRINTABLE
                .matcher(text)
                .replaceAll(found ->
                        "\\\\u" + HexFormat.of().toHexDigits(found.group().charAt(0)));
    }

    /** A file's name as one argument of a POSIX shell, which is not taken for a flag. */
    static String shell(String file) {
        String path = file.startsWith("-") && file.length() > 1 ? "./" + file : file;
        return path.matches("[\\p{L}\\p{N}_./@%+:,-]+") ? path : "'" + path.replace("'", "'\\''") + "'";
    }
}
