package dev.tidemark.engine.lookup;

import dev.tidemark.definition.Lookup;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.row.Key;
import java.util.List;

/** Answers a lookup with {@code history: as_known}: an event sees only the versions that arrived before it. */
final class KnownFinder implements Finder {
    private final Lookup lookup;
    private final int widest;
    private final HistoryCache<KnownHistory> histories;

    KnownFinder(Lookup lookup, VersionIndex versions, Scratch scratch) {
        this.lookup = lookup;

        widest = versions.widest();
        histories = new HistoryCache<>(versions, KnownHistory::new, scratch);
    }

    @Override
    public int widest() {
        return widest;
    }

    @Override
    public byte[][] find(List<Event> events, Key[] keys, long[] times) {
        byte[][] found = new byte[keys.length][];
        for (int i = 0; i < keys.length; i++) {
            KnownHistory history = histories.of(keys[i]);
            Version version = history == null ? null : history.at(times[i], events.get(i));
            if (version != null && Finder.isFresh(lookup, version.validFrom(), times[i])) {
                found[i] = version.fields();
            }
        }
        return found;
    }
}
