package dev.tidemark.engine.window;

import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Span;
import java.util.ArrayList;
import java.util.List;

/** Says which windows hold a time, for shapes whose bounds do not depend on the data. */
public interface Assigner {
    List<Span> windowsOf(long time);

    static Assigner of(WindowShape shape) {
        if (shape instanceof WindowShape.Grid grid) {
            return time -> onGrid(grid, time);
        }
        return new CalendarAssigner((WindowShape.Calendar) shape);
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
