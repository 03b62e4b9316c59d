package dev.tidemark.store.audit;

import dev.tidemark.store.SqlTemplate;
import java.util.List;

/**
 * Which windows a comparison of two runs looks at. The diff functions look at everything, whereas restatements and
 * adjustments have a scope. Each field is an SQL expression, and becomes a constant of {@code compare.sql}.
 *
 * @param windowsOnly whether to leave out the rows of a definition that has no windows
 * @param endsAfter only windows that end after this time count
 * @param endsBy only windows that end by this time count
 * @param settledUntil if it is not NULL, only restatements count: the windows that the old run had published, and any
 *     that end by this time
 * @param findsCauses whether to read the events. Without them, the causes are not to be used.
 */
record DiffScope(boolean windowsOnly, String endsAfter, String endsBy, String settledUntil, String findsCauses) {
    static final DiffScope EVERYTHING = new DiffScope(/* windowsOnly= */ false, "null", "null", "null", "true");

    /** The scope of a query that is executed with {@link #PARAMETERS} as its own. */
    static final DiffScope GIVEN = new DiffScope(/* windowsOnly= */ true, "$1", "$2", "$3", "$4");

    static final String PARAMETERS =
            "ends_after timestamptz, ends_by timestamptz, settled_until timestamptz, finds_causes boolean";

    /** The end of an EXECUTE that passes those parameters on. */
    static final String USING = " using ends_after, ends_by, settled_until, finds_causes";

    String constants() {
        return SqlTemplate.selectList(List.of(
                windowsOnly + " as windows_only",
                endsAfter + "::timestamptz as ends_after",
                endsBy + "::timestamptz as ends_by",
                settledUntil + "::timestamptz as settled_until",
                findsCauses + "::boolean as finds_causes"));
    }

    /** The arguments of a function that has {@link #PARAMETERS}. */
    String arguments() {
        return String.join(", ", endsAfter, endsBy, settledUntil, findsCauses);
    }
}
