package dev.tidemark.evidence;

import dev.tidemark.audit.Diff;
import dev.tidemark.model.Close;
import dev.tidemark.model.RunReport;
import java.util.List;
import java.util.Map;

/**
 * What a pack holds, for its summary. Nothing in it depends on when the pack was written.
 *
 * @param runs in the order of {@link PackIndex#runs}
 * @param closes the closes that stand at the figures of these runs
 * @param diffs the first differences of each comparison
 * @param rows how many rows each table has, by its path
 */
public record PackContents(
        PackIndex index, List<RunReport> runs, List<Close> closes, List<Diff> diffs, Map<String, Long> rows) {}
