package dev.tidemark.definition;

import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pipeline's checks, webhook and schedule. None of them changes a result. */
public record RunPolicy(
        List<Check> checks,
        @Nullable Webhook webhook,
        @Nullable Schedule schedule) {
    /** Where failed runs and checks are posted: a URL, or the name of the environment variable that holds one. */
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
