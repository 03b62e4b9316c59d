package dev.tidemark.ingest.value;

import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Words;
import org.jspecify.annotations.Nullable;

/**
 * The two ways in which a value's text can be ambiguous. {@code 1,234} is 1234 with a decimal point, but a little over
 * 1 with a decimal comma. {@code 03/04/2026} is 3 April with the day first, but 4 March with the month first.
 */
public enum Ambiguity {
    DECIMAL_MARK("point", "comma", "a decimal point", "a decimal comma"),
    DATE_ORDER("dmy", "mdy", "the day first", "the month first");

    /** One of the two interpretations. {@code FIRST} is the decimal point, or the day first. */
    public enum Side {
        FIRST,
        SECOND
    }

    private final String firstValue;
    private final String secondValue;
    private final String firstMeaning;
    private final String secondMeaning;

    Ambiguity(String firstValue, String secondValue, String firstMeaning, String secondMeaning) {
        this.firstValue = firstValue;
        this.secondValue = secondValue;
        this.firstMeaning = firstMeaning;
        this.secondMeaning = secondMeaning;
    }

    /** The side that the file settings choose, or null if they do not say. */
    public @Nullable Side settledBy(FileSettings settings) {
        Object setting = this == DECIMAL_MARK ? settings.decimalMark() : settings.dateOrder();
        if (setting == null) {
            return null;
        }
        return setting.equals('.') || setting == FileSettings.DateOrder.DMY ? Side.FIRST : Side.SECOND;
    }

    /** The setting's value for a side, such as {@code comma} or {@code dmy}. */
    public String value(Side side) {
        return side == Side.FIRST ? firstValue : secondValue;
    }

    public String flag() {
        return "--" + Words.of(this).replace('_', '-');
    }

    String meaning(Side side) {
        return side == Side.FIRST ? firstMeaning : secondMeaning;
    }

    String remedy() {
        return "Say which with " + flag() + " " + firstValue + " or " + flag() + " " + secondValue
                + ", or with 'file: {" + Words.of(this) + ": ...}' in the definition.";
    }
}
