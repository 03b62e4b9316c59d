package dev.tidemark.engine.window;

import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Span;
import java.util.ArrayList;
import java.util.List;

/** Says which windows hold a time, for shapes whose bounds do not depend on the data. */
public interface Assigner {
    /** The windows that hold a time, the last first. {@code key} holds the row's {@link Windowing#keyColumns}. */
    List<Span> windowsOf(long time, byte[] key);

    static Assigner of(WindowShape shape) {
        if (shape instanceof WindowShape.Grid grid) {
            return (time, key) -> onGrid(grid, time);
        }
        WindowShape.Calendar calendar = (WindowShape.Calendar) shape;
        return calendar.zoneColumn() == null
                ? new CalendarAssigner(calendar)
                : (time, key) -> List.of(RowZones.windowIn(key));
    }

    private static List<Span> onGrid(WindowShape.Grid grid, long time) {
        long last = time - Math.floorMod(time - grid.offset(), grid.slide());
        if (grid.size() == grid.slide()) {
            return List.of(new Span(last, last + grid.size()));
        }
        List<Span> windows = new ArrayList<>();
        for (long start = last; time < start + grid.size(); start -= grid.slide()) {
            windows.add(new Span(start, start + grid.size()));
        }
        return windows;
    }
}
