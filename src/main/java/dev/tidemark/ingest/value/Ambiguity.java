package dev.tidemark.ingest.value;

import dev.tidemark.definition.FileSettings;
import dev.tidemark.definition.Words;
import org.jspecify.annotations.Nullable;

/** The two things that one value cannot always tell about itself. */
public enum Ambiguity {
    DECIMAL_MARK("point", "comma", "a decimal point", "a decimal comma"),
    DATE_ORDER("dmy", "mdy", "the day first", "the month first");

    /** An answer. */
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

    /** The answer that the settings give, if any. */
    public @Nullable Side settledBy(FileSettings settings) {
        Object setting = this == DECIMAL_MARK ? settings.decimalMark() : settings.dateOrder();
        if (setting == null) {
            return null;
        }
        return setting.equals('.') || setting == FileSettings.DateOrder.DMY ? Side.FIRST : Side.SECOND;
    }

    /** An answer as the setting spells it. */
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
