package dev.tidemark.store.audit;

import dev.tidemark.definition.Words;
import dev.tidemark.store.Sql;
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
 * @param causeSearch a {@link CauseSearch}
 */
record DiffScope(boolean windowsOnly, String endsAfter, String endsBy, String settledUntil, String causeSearch) {
    /** How many events to read for the causes. */
    enum CauseSearch {
        /** None. The causes are not to be used. */
        NONE,
        /**
         * Only those whose outcome or versions differ, even if the definitions differ. The others can have no cause but
         * {@code definition}, which may then be missing from a window that has other causes.
         */
        SKIMMED,
        FULL;

        String sql() {
            return Sql.literal(Words.of(this));
        }
    }

    static final DiffScope EVERYTHING =
            new DiffScope(/* windowsOnly= */ false, "null", "null", "null", CauseSearch.FULL.sql());

    /** The scope of a query that is executed with {@link #PARAMETERS} as its own. */
    static final DiffScope GIVEN = new DiffScope(/* windowsOnly= */ true, "$1", "$2", "$3", "$4");

    static final String PARAMETERS =
            "ends_after timestamptz, ends_by timestamptz, settled_until timestamptz, cause_search text";

    /** The end of an EXECUTE that passes those parameters on. */
    static final String USING = " using ends_after, ends_by, settled_until, cause_search";

    String constants() {
        return SqlTemplate.selectList(List.of(
                windowsOnly + " as windows_only",
                endsAfter + "::timestamptz as ends_after",
                endsBy + "::timestamptz as ends_by",
                settledUntil + "::timestamptz as settled_until",
                causeSearch + "::text as cause_search"));
    }

    /** The arguments of a function that has {@link #PARAMETERS}. */
    String arguments() {
        return String.join(", ", endsAfter, endsBy, settledUntil, causeSearch);
    }
}
