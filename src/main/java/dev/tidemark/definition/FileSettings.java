package dev.tidemark.definition;

import java.nio.charset.Charset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Settings for reading an input's files. A setting that is null is detected from the file, or else the user is asked to
 * give it.
 *
 * @param nulls the words that mean NULL in every column, text included
 * @param header false if files have no header, and their cells are in the order of the declared columns
 * @param snapshot whether a dimension's file lists every key, for each {@code valid_from} that it has
 */
public record FileSettings(
        @Nullable Charset encoding,
        @Nullable Character separator,
        @Nullable Character decimalMark,
        @Nullable DateOrder dateOrder,
        @Nullable String sheet,
        List<String> nulls,
        @Nullable Boolean header,
        boolean snapshot) {
    public static final FileSettings NONE = of(null, null);

    /** The settings that say no more than this. */
    public static FileSettings of(@Nullable Charset encoding, @Nullable Character decimalMark) {
        return new FileSettings(encoding, null, decimalMark, null, null, List.of(), null, /* snapshot= */ false);
    }

    public boolean hasHeader() {
        return header == null || header;
    }

    public FileSettings withoutHeader() {
        return new FileSettings(
                encoding, separator, decimalMark, dateOrder, sheet, nulls, /* header= */ false, snapshot);
    }

    /** How to read 03/04/2026. */
    public enum DateOrder {
        DMY,
        MDY
    }

    /** Returns these settings, with each one that is unset taken from {@code others}. */
    public FileSettings or(FileSettings others) {
        return new FileSettings(
                encoding != null ? encoding : others.encoding,
                separator != null ? separator : others.separator,
                decimalMark != null ? decimalMark : others.decimalMark,
                dateOrder != null ? dateOrder : others.dateOrder,
                sheet != null ? sheet : others.sheet,
                nulls.isEmpty() ? others.nulls : nulls,
                header != null ? header : others.header,
                snapshot || others.snapshot);
    }

    /**
     * Parses an encoding's name. Like the next two parsers, it throws an {@link IllegalArgumentException} whose message
     * says what was expected.
     */
    public static Charset encoding(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            throw new IllegalArgumentException("an encoding such as utf-8, windows-1252 or gb18030", unknown);
        }
    }

    public static char separator(String text) {
        if (text.equals("tab") || text.equals("\\t")) {
            return '\t';
        }
        if (text.length() != 1 || "\"\r\n".contains(text)) {
            throw new IllegalArgumentException("one character other than a quote, or 'tab'");
        }
        return text.charAt(0);
    }

    public static char decimalMark(String text) {
        return switch (text) {
            case "point", "." -> '.';
            case "comma", "," -> ',';
            default -> throw new IllegalArgumentException("'point' or 'comma'");
        };
    }
}
