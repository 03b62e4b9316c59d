package dev.tidemark.store.audit;

import static dev.tidemark.store.generated.Tables.PROMOTIONS;
import static dev.tidemark.store.generated.Tables.RUNS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tidemark.model.Run;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.Taint;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.catalog.Definitions;
import dev.tidemark.store.catalog.Runs;
import dev.tidemark.store.result.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Takes erased values out of a pipeline's stored restatements, once its runs have been rebuilt.
 *
 * <p>If both runs of a promotion are kept, and more than the names of subjects can differ, its restatements are found
 * again. Otherwise they are patched. A subject gets its pseudonym. Any other tainted value becomes NULL if it is in
 * an erased subject's group or, where no group says whose it is, if no kept run still shows it in that column.
 */
public final class RestatementErasure {
    /**
     * What an erasure has done to a run that had read its rows.
     *
     * @param taints those of its windows' columns
     */
    public record Effect(Map<String, Taint> taints, boolean figuresChanged) {}

    private static final Effect NONE = new Effect(Map.of(), /* figuresChanged= */ false);

    private final Transaction transaction;
    private final String pipeline;
    private final String renamed;
    private final DiffColumns columns;

    /**
     * {@code renamed} is a table with the {@code name} of each subject column, and its {@code old} and {@code new}
     * values.
     */
    public RestatementErasure(Transaction transaction, String pipeline, String renamed) {
        this.transaction = transaction;
        this.pipeline = pipeline;
        this.renamed = renamed;
        columns = DiffColumns.of(transaction, pipeline);
    }

    /** Takes the effects by run id. */
    public void erase(Map<Integer, Effect> effects) {
        Map<Map<String, Taint>, List<Long>> toPatch = new HashMap<>();
        var promotions = transaction
                .sql()
                .select(PROMOTIONS.PROMOTION_ID, PROMOTIONS.PREVIOUS_RUN_ID, PROMOTIONS.RUN_ID)
                .from(PROMOTIONS.join(RUNS).on(RUNS.RUN_ID.eq(PROMOTIONS.RUN_ID)))
                .where(RUNS.PIPELINE.eq(pipeline), PROMOTIONS.RESTATED.isNotNull())
                .fetch();
        for (var promotion : promotions) {
            Effect before = effects.getOrDefault(promotion.value2(), NONE);
            Effect after = effects.getOrDefault(promotion.value3(), NONE);
            Map<String, Taint> taints = new HashMap<>(before.taints);
            after.taints.forEach((name, taint) -> taints.merge(name, taint, Taint::or));
            boolean isRenaming = !before.figuresChanged
                    && !after.figuresChanged
                    && taints.values().stream().allMatch(taint -> taint.kind() == Taint.Kind.SUBJECT);
            List<Run> runs = isRenaming
                    ? List.of()
                    : Stream.of(promotion.value2(), promotion.value3())
                            .map(new Runs(transaction)::get)
                            .toList();
            if (isRenaming || runs.stream().anyMatch(Run::isPruned)) {
                toPatch.computeIfAbsent(taints, first -> new ArrayList<>()).add(promotion.value1());
            } else {
                Restatements.recordAgain(transaction, promotion.value1(), runs.get(0), runs.get(1));
            }
        }
        toPatch.forEach(this::patch);
    }

    private boolean isSubjectGroup(String name, Map<String, Taint> taints) {
        Taint taint = taints.get(name);
        return taint != null
                && taint.kind() == Taint.Kind.SUBJECT
                && columns.keys.stream().anyMatch(slot -> slot.name().equals(name));
    }

    /** Subjects come last, because their old values tell whose the other cells are. */
    private void patch(Map<String, Taint> taints, List<Long> promotionIds) {
        String chosen = promotionIds.stream().map(String::valueOf).collect(joining(", ", " s.promotion_id in (", ")"));
        List<String> emptying = new ArrayList<>();
        List<String> renaming = new ArrayList<>();
        Stream.concat(columns.keys.stream(), columns.values.stream())
                .filter(slot -> taints.containsKey(slot.name()))
                .forEach(slot -> {
                    Taint taint = requireNonNull(taints.get(slot.name()));
                    for (String cell : cellsOf(slot)) {
                        String update = "update tidemark_store.restatements as s set " + cell;
                        if (taint.kind() == Taint.Kind.SUBJECT) {
                            renaming.add(update + " = r.new from " + renamed + " as r where " + isRenamed(cell, taint)
                                    + " and" + chosen);
                        } else {
                            emptying.add(update + " = null where s." + cell + " is not null and" + chosen + " and "
                                    + mayBeErased(slot, cell, taints));
                        }
                    }
                });
        Stream.concat(emptying.stream(), renaming.stream()).forEach(transaction::execute);
    }

    private List<String> cellsOf(DiffColumns.Slot slot) {
        List<String> aliases = List.of(slot.alias(), "old_" + slot.alias(), "new_" + slot.alias());
        return IntStream.range(0, columns.ofDiff.size())
                .filter(i -> aliases.contains(columns.ofDiff.get(i).value()))
                .mapToObj(i -> "cells[" + (i + 1) + "]")
                .toList();
    }

    private static String isRenamed(String cell, Taint subject) {
        return "r.name = " + Sql.literal(subject.sourceColumn()) + " and r.old = s." + cell;
    }

    private String mayBeErased(DiffColumns.Slot slot, String cell, Map<String, Taint> taints) {
        String isUnshown = "not exists (select from (" + shown(slot) + ") as kept where kept.value = s." + cell + ")";
        String owner = requireNonNull(taints.get(slot.name())).owner();
        if (owner == null || !isSubjectGroup(owner, taints)) {
            return isUnshown;
        }
        String group = cellsOf(columns.keys.stream()
                        .filter(key -> key.name().equals(owner))
                        .findFirst()
                        .orElseThrow())
                .get(0);
        // An outer join's row can have values and no subject.
        return "(exists (select from " + renamed + " as r where " + isRenamed(group, requireNonNull(taints.get(owner)))
                + ") or s." + group + " is null and " + isUnshown + ")";
    }

    /** A query for each {@code value} that a kept run has in a column of its windows, or once published there. */
    private String shown(DiffColumns.Slot slot) {
        return new Definitions(transaction)
                .layouts(pipeline).stream()
                        .flatMap(layout -> Stream.of(Relation.WINDOWS, Relation.PUBLICATIONS)
                                .flatMap(relation -> layout.plan().columns(relation).stream()
                                        .filter(slot::holds)
                                        .map(column -> " union all select " + Layout.value(column) + "::text from "
                                                + layout.table(relation) + " as r")))
                        .collect(joining("", "select null::text as value", ""));
    }
}
