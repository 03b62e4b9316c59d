package dev.tidemark.server.page;

import java.util.List;

/** Why there is no page, with the forms in which the user can put that right. */
public record ErrorPage(Frame frame, String message, List<Form> forms) {
    static ErrorPage of(int status, String message) {
        String title = switch (status) {
            case 400 -> "This cannot be shown";
            case 404 -> "Not found";
            case 429 -> "Busy";
            default -> "Something failed";
        };
        return new ErrorPage(Frame.bare(title), message, List.of());
    }
}
