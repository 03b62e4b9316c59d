package dev.tidemark.plan;

import dev.tidemark.definition.Aggregate;
import dev.tidemark.definition.Check;
import dev.tidemark.definition.Column;
import dev.tidemark.definition.Dimension;
import dev.tidemark.definition.Expression;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.OffsetLookup;
import dev.tidemark.definition.Rules;
import dev.tidemark.definition.WindowShape;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Judges what a pipeline does with its tainted columns, and so what an erasure would do to the pipeline. */
public final class PersonalUses {
    /**
     * A setting that decides by a column.
     *
     * @param source the input's column behind it, as {@code input.column}
     */
    public record Use(String setting, String column, String source) {}

    private static final String OFFSETS = "'clock_offsets'";

    private final Taints taints;
    private final Pipeline pipeline;
    private final Map<String, Taint> row;

    public PersonalUses(Taints taints) {
        this.taints = taints;
        pipeline = taints.pipeline;
        row = taints.ofRows();
    }

    /** The settings that cannot work on a NULL, and that get one from an erasure. */
    public List<Use> brokenByNull() {
        List<Use> uses = new ArrayList<>();
        for (int side = 0; side < pipeline.clocks().size(); side++) {
            Pipeline.Clock clock = pipeline.clocks().get(side);
            Map<String, Taint> own = side == 0 ? row : taints.of(clock.stream());
            uses.addAll(emptied("its event time", Stream.of(clock.time()), own));
            uses.addAll(emptied("its watermark", Stream.ofNullable(clock.guarantee()), own));
            uses.addAll(emptied("'dedup'", pipeline.dedup().keys().get(side).stream(), own));
            OffsetLookup offsets = clock.offsetLookup();
            if (offsets != null) {
                Dimension dimension = offsets.lookup().dimension();
                uses.addAll(emptied(OFFSETS, offsets.lookup().match().stream(), own));
                uses.addAll(emptied(
                        OFFSETS,
                        Stream.concat(dimension.key().stream(), Stream.of(offsets.column())),
                        taints.of(dimension)));
            }
        }
        Upstream upstream = pipeline.upstream();
        uses.addAll(emptied("its event time", Stream.ofNullable(upstream == null ? null : upstream.time()), row));
        for (Lookup lookup : pipeline.lookups()) {
            String setting = "the lookup '" + lookup.name() + "'";
            uses.addAll(emptied(setting, lookup.match().stream(), row));
            uses.addAll(emptied(setting, lookup.dimension().key().stream(), taints.of(lookup.input())));
            if (lookup.at() instanceof Lookup.At.TimeIn at) {
                uses.addAll(emptied(setting, Stream.of(at.column()), row));
            }
        }
        pipeline.join().ifPresent(join -> {
            uses.addAll(emptied("its join", join.leftKey().stream(), row));
            uses.addAll(emptied("its join", join.rightKey().stream(), taints.of(taints.right())));
        });
        pipeline.windowing().ifPresent(windowing -> {
            if (windowing.shape() instanceof WindowShape.Calendar calendar) {
                uses.addAll(emptied("its windows' zone", Stream.ofNullable(calendar.zoneColumn()), row));
            }
            if (windowing.hasSessions()) {
                uses.addAll(emptied("its sessions", windowing.groupBy().stream(), row));
            }
        });
        return uses.stream().distinct().toList();
    }

    /** A sentence for each setting that goes on working after an erasure, but may then give other figures. */
    public List<String> risks() {
        return Stream.of(
                        altered().stream()
                                .map(use -> use.setting() + " depends on " + use.source()
                                        + ", so an erasure can change its figures."),
                        unmatchedSubjects().stream()
                                .map(
                                        use -> use.setting() + " matches " + use.source() + " with " + use.column()
                                                + ", which does not get the same pseudonym. It will find nothing for an erased person."),
                        pipeline.runPolicy().checks().stream()
                                .filter(check -> check.kind() == Check.Kind.COMPLETENESS)
                                .flatMap(
                                        check -> emptied(
                                                "the check '" + check.name() + "'",
                                                check.subject().columns().stream(),
                                                row)
                                                .stream())
                                .map(use -> use.setting() + " counts the NULLs that an erasure leaves in "
                                        + use.source() + ", and may then fail."))
                .flatMap(Function.identity())
                .map(risk -> pipeline.name() + ": " + risk)
                .distinct()
                .toList();
    }

    /** A pseudonym keeps a subject's rows together, so only grouping by the subject and counting subjects are safe. */
    private List<Use> altered() {
        Rules rules = pipeline.rules();
        List<Use> uses = new ArrayList<>(tainted(
                "'where'", Stream.ofNullable(rules.where()).flatMap(PersonalUses::columns), row, taint -> true));
        uses.addAll(tainted(
                "'require'",
                rules.require().stream().map(Rules.Required::expression).flatMap(PersonalUses::columns),
                row,
                taint -> true));
        pipeline.windowing().ifPresent(windowing -> {
            uses.addAll(tainted("'group_by'", windowing.groupBy().stream(), taints.ofResults(), Taint::regroups));
            for (Aggregate aggregate : windowing.aggregates()) {
                boolean takesPseudonyms = EnumSet.of(
                                Aggregate.Kind.COUNT,
                                Aggregate.Kind.COUNT_DISTINCT,
                                Aggregate.Kind.FIRST,
                                Aggregate.Kind.LAST)
                        .contains(aggregate.kind());
                uses.addAll(tainted(
                        "'" + aggregate.name() + "'",
                        Stream.ofNullable(aggregate.column()),
                        row,
                        taint -> aggregate.isNumber() && !(takesPseudonyms && taint.kind() == Taint.Kind.SUBJECT)));
            }
        });
        return uses;
    }

    private static Stream<Column> columns(Expression expression) {
        return expression.columns().stream().map(name -> new Column(0, name, expression.type()));
    }

    private static List<Use> emptied(String setting, Stream<Column> columns, Map<String, Taint> among) {
        return tainted(setting, columns, among, taint -> taint.kind() == Taint.Kind.EMPTIED);
    }

    private static List<Use> tainted(
            String setting, Stream<Column> columns, Map<String, Taint> among, Predicate<Taint> counts) {
        return columns.flatMap(column -> Stream.ofNullable(among.get(column.name()))
                        .filter(counts)
                        .map(taint -> new Use(setting, column.name(), taint.source())))
                .toList();
    }

    /**
     * The lookups and joins that match a subject with a column which keeps its value, and so find nothing for an erased
     * person. Each {@code column} is that other one.
     */
    private List<Use> unmatchedSubjects() {
        List<Use> uses = new ArrayList<>();
        pipeline.lookups()
                .forEach(lookup -> uses.addAll(unmatched(
                        "the lookup '" + lookup.name() + "'",
                        row,
                        lookup.match(),
                        lookup.input(),
                        lookup.dimension().key())));
        pipeline.join()
                .ifPresent(join ->
                        uses.addAll(unmatched("its join", row, join.leftKey(), taints.right(), join.rightKey())));
        for (Pipeline.Clock clock : pipeline.clocks()) {
            Stream.ofNullable(clock.offsetLookup())
                    .map(OffsetLookup::lookup)
                    .forEach(lookup -> uses.addAll(unmatched(
                            OFFSETS,
                            taints.of(clock.stream()),
                            lookup.match(),
                            lookup.input(),
                            lookup.dimension().key())));
        }
        return uses;
    }

    private List<Use> unmatched(
            String setting, Map<String, Taint> own, List<Column> ourKey, Input other, List<Column> theirKey) {
        Map<String, Taint> ofOther = taints.of(other);
        List<Use> uses = new ArrayList<>();
        for (int i = 0; i < ourKey.size(); i++) {
            Taint ours = own.get(ourKey.get(i).name());
            Taint theirs = ofOther.get(theirKey.get(i).name());
            if (ours != null && (theirs == null || !isSameSubject(ours, theirs))) {
                uses.add(new Use(setting, other.name() + "." + theirKey.get(i).name(), ours.source()));
            } else if (ours == null && theirs != null) {
                uses.add(new Use(setting, ourKey.get(i).name(), theirs.source()));
            }
        }
        return uses;
    }

    /**
     * Whether a replay would decide and store exactly the same after the erasure, in its results, its state and its
     * feed. The views read an input's own columns from the input, so a pipeline that only carries those along stores
     * none.
     */
    public boolean leaveResultsAlone() {
        if (pipeline.streams().isEmpty()
                || pipeline.plan().storage().format() != Storage.BLOCKS
                || !pipeline.lookups().stream().allMatch(this::findsTheSame)
                || pipeline.offsetLookup()
                        .filter(offsets -> !taints.of(offsets.lookup().input()).isEmpty())
                        .isPresent()) {
            return false;
        }
        boolean storesWholeRows = pipeline.upstream() != null
                || pipeline.followsChanges()
                || (pipeline.windowing().isEmpty()
                        && (pipeline.isRead()
                                || pipeline.operation().destination().isPresent()));
        if (storesWholeRows) {
            return row.isEmpty() && taints.of(taints.right()).isEmpty();
        }
        Pipeline.Clock clock = pipeline.clocks().get(0);
        Stream<Column> read = Stream.of(
                        pipeline.computed().stream(),
                        pipeline.rules().all().stream().flatMap(PersonalUses::columns),
                        pipeline.windowing().stream().flatMap(windowing -> windowing.columnsRead().stream()),
                        pipeline.dedup().keys().get(0).stream(),
                        Stream.ofNullable(clock.stream().id()),
                        clock.stream().columns().stream().filter(clock::reads))
                .flatMap(Function.identity());
        return read.map(Column::name).noneMatch(row::containsKey);
    }

    /**
     * A lookup finds the same versions if each part of its key is either left alone or gets one pseudonym on both
     * sides.
     */
    private boolean findsTheSame(Lookup lookup) {
        Dimension dimension = lookup.dimension();
        Map<String, Taint> theirs = taints.of(lookup.input());
        boolean ranksAlike = Stream.of(
                        dimension.validFrom(),
                        dimension.validTo(),
                        dimension.deleted(),
                        dimension.version(),
                        lookup.stream() == null ? null : lookup.stream().id())
                .flatMap(Stream::ofNullable)
                .map(Column::name)
                .noneMatch(theirs::containsKey);
        boolean asksAlike = !(lookup.at() instanceof Lookup.At.TimeIn at
                && row.containsKey(at.column().name()));
        return ranksAlike
                && asksAlike
                && IntStream.range(0, lookup.match().size()).allMatch(i -> {
                    Taint our = row.get(lookup.match().get(i).name());
                    Taint their = theirs.get(dimension.key().get(i).name());
                    if (our == null || their == null) {
                        return our == null && their == null;
                    }
                    return our.kind() == Taint.Kind.SUBJECT
                            && their.kind() == Taint.Kind.SUBJECT
                            && isSameSubject(our, their);
                });
    }

    /** Subjects share their pseudonyms only if their columns have one name. */
    private static boolean isSameSubject(Taint one, Taint other) {
        return one.kind() != Taint.Kind.SUBJECT
                || other.kind() != Taint.Kind.SUBJECT
                || one.sourceColumn().equals(other.sourceColumn());
    }
}
