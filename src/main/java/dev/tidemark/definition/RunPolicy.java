package dev.tidemark.definition;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What starts and watches over a pipeline's runs. None of it changes a result. */
public record RunPolicy(
        List<Check> checks,
        @Nullable Webhook webhook,
        @Nullable Schedule schedule) {
    /** Where failures and breaches are posted: a URL, or the name of the environment variable that holds one. */
    public record Webhook(String target, boolean isVariable) {
        public static boolean isUrl(String text) {
            try {
                URI uri = URI.create(text);
                return text.matches("https?://.*") && uri.getHost() != null && uri.getUserInfo() == null;
            } catch (IllegalArgumentException malformed) {
                return false;
            }
        }
    }
}
