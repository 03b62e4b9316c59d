package dev.tidemark.ingest.capture;

import dev.tidemark.TidemarkException;
import dev.tidemark.definition.Capture;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.EventStream;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Words;
import dev.tidemark.store.capture.Findings;
import dev.tidemark.store.capture.Findings.Kind;
import dev.tidemark.store.capture.StaleRows;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Decides what a capture does about the stored rows that its source has edited or lost: it stores the change, warns
 * that the input cannot follow it, or refuses to believe it.
 *
 * @param isFull whether the whole source was compared, on request or by {@code full_every}
 */
record Review(Input input, Capture capture, boolean isFull, Consumer<String> warnings) {
    Set<Kind> kindsToStore() {
        Set<Kind> kinds = EnumSet.of(Kind.NEW);
        if (input instanceof EventStream || capture.cursor() == null || capture.mirror()) {
            kinds.add(Kind.EDITED);
        }
        if (storesRemovals()) {
            kinds.add(Kind.GONE);
        }
        return kinds;
    }

    private boolean storesRemovals() {
        if (input instanceof EventStream stream) {
            return stream.changes() != null && stream.changes().deleted() != null;
        }
        return isHistory() ? capture.mirror() : capture.cursor() == null;
    }

    private boolean isHistory() {
        return input instanceof Dimension dimension && dimension.validTo() != null;
    }

    Captured.Differences of(Findings findings, boolean confirmsDeletions) {
        long edited = findings.count(Kind.EDITED);
        long gone = storesRemovals() || isFull ? findings.count(Kind.GONE) : 0;
        if (gone > 0 && storesRemovals()) {
            doubt(gone, findings.survivors(gone), confirmsDeletions);
        } else if (gone > 0) {
            warnings.accept("the " + source() + " no longer has " + stored(gone) + ", such as "
                    + findings.example(Kind.GONE) + ". " + remedy());
        }
        if (edited > 0 && !kindsToStore().contains(Kind.EDITED)) {
            warnings.accept("the " + source() + " has edited " + stored(edited)
                    + " without a new cursor value, such as " + findings.example(Kind.EDITED) + ". " + remedy());
        }
        long outdated = findings.count(Kind.OUTDATED);
        if (outdated > 0) {
            warnings.accept(input.name() + " does not follow " + Words.count(outdated, "row") + " of the " + source()
                    + ", such as " + findings.example(Kind.OUTDATED)
                    + ". The edit or deletion that is stored has a higher version or a later arrival, so it still holds. Give those rows a later one in the source"
                    + (input instanceof EventStream ? ", or leave 'version' out of 'changes'." : "."));
        }
        long withoutId = input instanceof EventStream ? findings.withoutIdentity() : 0;
        if (withoutId > 0) {
            warnings.accept("the " + source() + " has " + Words.count(withoutId, "new row")
                    + " without an id. No edit or deletion can replace such a row.");
        }
        return new Captured.Differences(edited, gone);
    }

    /** A source that has lost most of its rows is more often being reloaded, or is the wrong one, than right. */
    private void doubt(long gone, long survivors, boolean confirmed) {
        if (gone <= survivors || confirmed) {
            return;
        }
        String loss = source() + " has lost " + (survivors == 0 ? "all " : Words.number(gone) + " of ")
                + stored(gone + survivors) + ".";
        if (input instanceof EventStream) {
            throw TidemarkException.input(
                    "The " + loss + " If they were really deleted, confirm it with 'tidemark capture " + input.name()
                            + " --confirm-deletions'.");
        }
        warnings.accept("the " + loss
                + " Lookups will no longer find them. If that is a mistake, mend the source and void this load.");
    }

    private String remedy() {
        if (input instanceof EventStream) {
            return "They still count. To take them out, name a 'deleted' column under 'changes'; the source need not have it.";
        }
        return "Lookups still find them as they were. To follow the source, "
                + (isHistory()
                        ? "set 'mirror: true' under 'capture'."
                        : "capture it without a cursor or, if it is a history table, with 'valid_to' and 'mirror: true'.");
    }

    Captured.Differences ofUnchangingStream(StaleRows stale) {
        if (stale.edited() + stale.gone() > 0) {
            warnings.accept(
                    "the " + source() + " has edited " + Words.number(stale.edited()) + " and lost "
                            + Words.number(stale.gone()) + " of the rows stored in " + input.name()
                            + ". They still count as they were. To follow such changes, give the stream an 'id' and 'changes'.");
        }
        return new Captured.Differences(stale.edited(), stale.gone());
    }

    private String source() {
        return Words.printable(capture.label());
    }

    private String stored(long rows) {
        return Words.count(rows, input instanceof Dimension ? "version" : "row") + " stored in " + input.name();
    }
}
