package dev.tidemark.system;

import dev.tidemark.TidemarkException;

/** Makes a failure fit to show to a user. */
public final class Errors {
    private Errors() {}

    /** The failure itself if it is already in plain words, and otherwise one that calls it unexpected. */
    public static TidemarkException explained(Throwable failure) {
        return failure instanceof TidemarkException known
                ? known
                : TidemarkException.system(
                        "Tidemark failed unexpectedly (" + failure + "). --verbose shows where.", failure);
    }

    /** A text with the passwords of any URLs in it hidden. */
    public static String redact(String text) {
        return text.replaceAll("(://[^:/@\\s]*:)\\S*@", "$1***@").replaceAll("(?i)(password=)[^&\\s']+", "$1***");
    }
}
