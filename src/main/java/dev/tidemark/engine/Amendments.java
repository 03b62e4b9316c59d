package dev.tidemark.engine;

import static java.util.Objects.requireNonNull;

import dev.tidemark.engine.change.StandingRows;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.event.Scratch;
import dev.tidemark.engine.state.KeyLog;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.row.Key;
import dev.tidemark.row.RowWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs {@link StandingRows} in each lane of a local replay, with one partition of the ids for each. */
final class Amendments {
    private final Pipeline pipeline;

    private final Lanes lanes;
    private final StandingRows[] partitions;

    Amendments(Pipeline pipeline, long expectedRows, Scratch scratch, KeyLog log, Lanes lanes) {
        this.pipeline = pipeline;
        this.lanes = lanes;

        partitions = new StandingRows[lanes.count()];
        Arrays.setAll(partitions, lane -> new StandingRows(pipeline, expectedRows / partitions.length, scratch, log));
    }

    void cancelDeleted(List<Event> rows) {
        rows.forEach(event -> StandingRows.cancelIfDeleted(pipeline, event));
    }

    Key idOf(Event event, RowWriter scratch) {
        return StandingRows.idOf(pipeline, event, scratch);
    }

    /** Settles the rows, whose ids are given. Returns, for each row, the keys of the windows that it touches. */
    List<List<Key>> settle(List<Event> rows, @Nullable Key[] ids) {
        List<List<Key>> windows = new ArrayList<>(Collections.nCopies(rows.size(), List.of()));
        lanes.each(lane -> {
            int[] own = new int[ids.length];
            List<Event> ownRows = new ArrayList<>(ids.length);
            List<Key> ownIds = new ArrayList<>(ids.length);
            for (int i = 0; i < ids.length; i++) {
                Key id = requireNonNull(ids[i]);
                if (owns(lane, id)) {
                    own[ownRows.size()] = i;
                    ownRows.add(rows.get(i));
                    ownIds.add(id);
                }
            }
            partitions[lane].settle(ownRows, ownIds.toArray(Key[]::new));
            Function<Event, List<Key>> touched = Routing.keys(pipeline);
            for (int i = 0; i < ownRows.size(); i++) {
                windows.set(own[i], touched.apply(ownRows.get(i)));
            }
        });
        return windows;
    }

    private boolean owns(int lane, Key id) {
        return id.partition(partitions.length) == lane;
    }

    void flush() {
        Stream.of(partitions).forEach(StandingRows::flush);
    }

    void restore(byte[] logged) {
        lanes.each(lane -> partitions[lane].restore(logged, id -> owns(lane, id)));
    }
}
