package dev.tidemark.server.page;

import dev.tidemark.TidemarkException;
import java.util.List;
import java.util.function.Supplier;

/** A page that cannot be shown, with the HTTP status that says why. */
final class PageFailure extends RuntimeException {
    final int status;
    final transient ErrorPage page;

    PageFailure(int status, String message) {
        this(status, ErrorPage.of(status, message));
    }

    private PageFailure(int status, ErrorPage page) {
        super(page.message());
        this.status = status;
        this.page = page;
    }

    /** Runs a search, and turns a failure of the kind INPUT, such as an unknown name, into a 404. */
    static <T> T orNotFound(Supplier<T> search) {
        try {
            return search.get();
        } catch (TidemarkException failure) {
            throw failure.kind() == TidemarkException.Kind.INPUT
                    ? new PageFailure(404, String.valueOf(failure.getMessage()))
                    : failure;
        }
    }

    /** Reads a page. If the request has a mistake, the answer shows the page's forms as they were filled in. */
    static <T> T keepingForms(Frame frame, List<Form> forms, Supplier<T> read) {
        try {
            return read.get();
        } catch (PageFailure failure) {
            throw failure.page.forms().isEmpty()
                    ? new PageFailure(failure.status, new ErrorPage(frame, failure.page.message(), forms))
                    : failure;
        } catch (TidemarkException failure) {
            String message = String.valueOf(failure.getMessage())
                    .replaceFirst("^The query failed: (?=invalid input)", "A value does not fit its column: ");
            throw failure.kind() == TidemarkException.Kind.INPUT
                    ? new PageFailure(400, new ErrorPage(frame, message, forms))
                    : failure;
        }
    }
}
