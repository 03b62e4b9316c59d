package dev.tidemark.reference;

import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One pipeline's settings and its input. A setting that is null is left out of the definition. */
public final class Scenario implements Cloneable {
    public static final String LEFT = "lefts";
    public static final String RIGHT = "rights";

    public enum Operator {
        NONE,
        TUMBLING,
        SLIDING,
        CALENDAR,
        SESSION,
        JOIN,
        SORT,
        TIMELINE
    }

    /** A dimension, and which of the optional roles it declares. */
    public record Table(String name, boolean hasSince, boolean hasUntil, boolean hasGone) {}

    /**
     * A lookup that puts a dimension's {@code label} in a column of the lookup's own name. Without a table, it reads
     * the {@code tag} of the pipeline's own stream.
     */
    public record Read(
            String name,
            Table table,
            String match,
            String at,
            boolean asKnown,
            Long maxAge,
            boolean rejects,
            boolean strict) {}

    /** An aggregate. Only a percentile has a fraction. */
    public record Measure(String function, String column, BigDecimal fraction) {}

    public Operator operator = Operator.NONE;
    public boolean finish;

    public String time = "t";
    public boolean hasSource;
    public List<String> sources = List.of();
    public Map<String, Long> offsets = Map.of();
    public long delay;
    public Integer batch;
    public boolean promised;
    public Long idle;
    public Long maxAhead;

    public boolean dedup;
    public List<String> dedupBy;
    public Long within;

    /** Whether later rows replace earlier ones, with {@code gone} as the flag of a deletion. */
    public boolean changes;

    public String version;

    public List<Table> tables = new ArrayList<>();
    public List<Read> reads = new ArrayList<>();

    /** Whether the pipeline has {@code where: tag <> 'skip'} and {@code require: {fine: tag <> 'bad'}}. */
    public boolean hasRules;

    public long size;
    public long slide;
    public long offset;
    public String unit;
    public ZoneId zone;
    public long dayOffset;

    /** Whether calendar windows take their zone from the column {@code source}. */
    public boolean zonePerRow;

    public long gap;
    public List<String> groupBy = List.of();
    public List<Measure> measures = List.of(new Measure("count", null, null), new Measure("sum", "v", null));

    /** Null is {@code forever}. */
    public Long allowed = 0L;

    public boolean backfill;

    public List<String> match = List.of("k");
    public long low;
    public long high;
    public String joinType = "inner";
    public boolean joinAsKnown;

    /** In a self-join, the right row's columns that {@code match} must equal; otherwise null. */
    public List<String> selfMatch;

    /**
     * The pipeline that reads this one, if any does. {@link NaiveChain} gives it its rows, and the settings that
     * follow.
     */
    public Scenario reader;

    /** Whether a reader states {@code allowed}, and does not inherit it. */
    public boolean statesLate = true;

    /** For a reader: the watermark after each row. A row without cells stands for the end of an arrival index. */
    List<Long> givenWatermarks;

    String idColumn = "id";
    String deletedColumn = "gone";

    /** The rows of the streams, in arrival order. */
    public List<Row> events = new ArrayList<>();

    /** The rows of the dimensions, in arrival order. A timeline lays out the first of the tables. */
    public List<Row> versions = new ArrayList<>();

    Scenario copy() {
        try {
            return (Scenario) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    public List<String> streams() {
        return operator == Operator.JOIN && selfMatch == null ? List.of(LEFT, RIGHT) : List.of(LEFT);
    }

    @Override
    public String toString() {
        return Stream.concat(versions.stream(), events.stream())
                .map(Row::toString)
                .collect(Collectors.joining("\n", ScenarioYaml.of(this), "\n"));
    }
}
