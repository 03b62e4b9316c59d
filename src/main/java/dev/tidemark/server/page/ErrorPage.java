package dev.tidemark.server.page;

/** Why there is no page. */
public record ErrorPage(Frame frame, String message) {
    static ErrorPage of(int status, String message) {
        String title = switch (status) {
            case 400 -> "This cannot be shown";
            case 404 -> "Not found";
            case 429 -> "Busy";
            default -> "Something failed";
        };
        return new ErrorPage(Frame.bare(title), message);
    }
}
