package dev.tidemark.text;

import dev.tidemark.definition.Words;
import dev.tidemark.model.Erasure;
import java.time.temporal.ChronoUnit;

/** What the command line and the pages say about erasures. */
public final class ErasureText {
    private ErasureText() {}

    public static String unfinished(Erasure erasure) {
        return "Erasure " + erasure.id() + ", which " + Words.printable(erasure.erasedBy()) + " began at "
                + erasure.erasedAt().truncatedTo(ChronoUnit.SECONDS) + ", is unfinished: "
                + (erasure.status() == Erasure.Status.PENDING
                        ? "the inputs and runs still have its values"
                        : "the planner's statistics may still have its values")
                + ". If it was interrupted, 'tidemark erase' finishes it, as does the next command that writes.";
    }
}
