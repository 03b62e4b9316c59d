package dev.tidemark.plan;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says that a column of a result has values from a column that an erasure changes.
 *
 * @param source that column, as {@code input.column}
 * @param owner the result's column that says whose values they are; null if none does
 */
public record Taint(Kind kind, String source, @Nullable String owner) {
    /** A value that is made from several has the last of their kinds. */
    public enum Kind {
        /** An exact copy of a subject. */
        SUBJECT,
        /** Made from a subject, and so from its pseudonym after an erasure. */
        FROM_SUBJECT,
        /** A copy of a column that becomes NULL, or made from one. */
        EMPTIED
    }

    public String sourceColumn() {
        return source.substring(source.indexOf('.') + 1);
    }

    /**
     * For a group: whether an erasure can move its numbers to another, which it cannot if the subject is a group too.
     */
    public boolean regroups() {
        return kind != Kind.SUBJECT && owner == null;
    }

    /** The taint of a value that is made from this one. */
    Taint derived() {
        return kind == Kind.SUBJECT ? new Taint(Kind.FROM_SUBJECT, source, owner) : this;
    }

    Taint ownedBy(@Nullable String column) {
        return new Taint(kind, source, column);
    }

    /** The taint of a value that may come from either. */
    public Taint or(Taint other) {
        Taint worse = other.kind.compareTo(kind) > 0 ? other : this;
        return (sourceColumn().equals(other.sourceColumn()) ? worse : worse.derived())
                .ownedBy(Objects.equals(owner, other.owner) ? owner : null);
    }
}
