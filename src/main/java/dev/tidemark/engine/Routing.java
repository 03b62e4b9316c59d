package dev.tidemark.engine;

import dev.tidemark.definition.WindowShape;
import dev.tidemark.engine.event.Event;
import dev.tidemark.engine.join.SelfJoin;
import dev.tidemark.engine.window.Placement;
import dev.tidemark.engine.window.RowZones;
import dev.tidemark.plan.Join;
import dev.tidemark.plan.Pipeline;
import dev.tidemark.plan.Windowing;
import dev.tidemark.row.Key;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** The stateless steps between the rules and the operator. One thread may use each function at a time. */
public final class Routing {
    private Routing() {}

    /** The last test of a row that has passed the rules, if the pipeline has one: for its zone, or for a self-join. */
    public static Optional<Consumer<Event>> admission(Pipeline pipeline) {
        if (pipeline.windowing().map(Windowing::shape).orElse(null) instanceof WindowShape.Calendar calendar
                && calendar.zoneColumn() != null) {
            return Optional.of(new RowZones(calendar));
        }
        return pipeline.selfJoin().map(join -> event -> SelfJoin.refuseIfLate(join, event));
    }

    /**
     * Where a pipeline {@link Pipeline#fansOut fans out}, gives the keys under which a decided row reaches the
     * operator.
     */
    public static Function<Event, List<Key>> keys(Pipeline pipeline) {
        Join join = pipeline.selfJoin().orElse(null);
        if (join != null) {
            return new SelfJoin(join)::keysOf;
        }
        Placement placement = pipeline.windowing().map(Placement::new).orElse(null);
        return event -> placement == null ? List.of() : placement.touchedBy(event.change());
    }
}
