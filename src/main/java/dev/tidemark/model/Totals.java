package dev.tidemark.model;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.definition.Words;
import dev.tidemark.engine.event.Outcome;
import dev.tidemark.plan.Plan;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.row.Sha256;
import java.io.Serializable;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/**
 * The counts and hashes of a segment or a run, by subject, such as "relation windows" or "outcome late". The subjects'
 * names are stored in the database, so they must not change.
 */
public final class Totals implements Serializable {
    private static final String SCHEME = "1";
    private static final int FINGERPRINT_DIGITS = 32;

    private final SortedMap<String, Total> bySubject = new TreeMap<>();

    public Total of(String subject) {
        return bySubject.computeIfAbsent(subject, first -> new Total());
    }

    public Total of(Relation relation) {
        return of("relation " + relation);
    }

    /** An input's rows as they were read, {@code _arrived_at} and {@code _seq} included. */
    public Total of(Input input) {
        return of("input " + input.name());
    }

    public Total of(Outcome outcome) {
        return of("outcome " + Words.of(outcome));
    }

    /** The times that a lookup found nothing. */
    public Total missed(Lookup lookup) {
        return of("missed " + lookup.name());
    }

    /** The standing rows that a later row took out. */
    public Total replaced() {
        return of("replaced");
    }

    /** The rows that a run has given to the pipelines that read it. */
    public Total given() {
        return of("given");
    }

    /** Where a pipeline reads another: the events that the chain's first pipeline has replayed. */
    public Total sourceEvents() {
        return of("source events");
    }

    /** How many arrival indexes a whole run has, not counting the end of the input. */
    public long indexes() {
        return (sourceEvents().rows() > 0 ? sourceEvents() : of(Relation.TRACE)).rows();
    }

    /** How many rows a relation of a whole run has. */
    public long rowsIn(Relation relation) {
        return relation == Relation.LATEST
                ? of(Outcome.ACCEPTED).rows() - replaced().rows()
                : of(relation).rows();
    }

    /** The windows, outer rows or sorted rows that still wait. */
    public Total pending() {
        return of("pending");
    }

    public void add(Totals other) {
        other.forEach((subject, total) -> of(subject).add(total));
    }

    /** Visits each subject that has rows. */
    public void forEach(BiConsumer<String, Total> visitor) {
        bySubject.forEach((subject, total) -> {
            if (total.rows() > 0) {
                visitor.accept(subject, total);
            }
        });
    }

    /** The hash of the relations' hashes, in the scheme that {@code docs/results.md} describes. */
    public String fingerprint(Plan plan) {
        StringBuilder lines = new StringBuilder();
        plan.relations().keySet().stream()
                .filter(Relation::isHashed)
                .forEach(relation -> lines.append(plan.columns(relation).stream()
                        .filter(Totals::isNamedInFingerprint)
                        .map(column -> column.name() + " " + column.sqlType())
                        .collect(joining(", ", relation + "(", ") " + of(relation) + "\n"))));
        return SCHEME + "-" + Sha256.hex(lines.toString()).substring(0, FINGERPRINT_DIGITS);
    }

    /**
     * Whether a column's name is part of the fingerprint. Besides the hashed columns, scheme 1 includes the version
     * column of a lookup called {@code previous_...}, although that column's values are not hashed.
     */
    private static boolean isNamedInFingerprint(ResultColumn column) {
        return column.counted() || column.name().startsWith("_previous_");
    }
}
