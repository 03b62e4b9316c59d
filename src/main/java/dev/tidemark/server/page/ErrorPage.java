package dev.tidemark.server.page;

import java.util.List;

/** Why there is no page. */
public record ErrorPage(Frame frame, String message) {
    static ErrorPage of(int status, String message) {
        String title = switch (status) {
            case 400 -> "This cannot be shown";
            case 404 -> "Not found";
            case 429 -> "Busy";
            default -> "Something failed";
        };
        return new ErrorPage(new Frame(title, List.of(), ""), message);
    }
}
