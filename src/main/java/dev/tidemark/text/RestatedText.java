package dev.tidemark.text;

import dev.tidemark.definition.Words;
import dev.tidemark.model.Restated;
import dev.tidemark.model.RunReport;
import dev.tidemark.plan.Book;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The wording of what a promotion restated. */
public record RestatedText(String pipeline, Restated restated) {
    public static Optional<RestatedText> of(RunReport report) {
        return Optional.ofNullable(report.restated())
                .map(restated -> new RestatedText(report.run().pipeline(), restated));
    }

    /** How many windows were restated, and where they are listed. */
    public String count() {
        return (restated.windows() == 0 ? "no windows" : Words.count(restated.windows(), "window")) + " since run "
                + restated.previousRunId() + (restated.windows() == 0 ? "" : "; see " + view(Book.RESTATEMENTS));
    }

    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (restated.closed() > 0) {
            warnings.add(Words.count(restated.closed(), "closed window") + " moved; see " + view(Book.RESTATEMENTS));
        }
        if (restated.booked() > 0) {
            warnings.add(Words.count(restated.booked(), "window") + " of a closed period moved; see "
                    + view(Book.ADJUSTMENTS));
        }
        return warnings;
    }

    private String view(Book book) {
        return "tm_" + pipeline + "." + book;
    }
}
