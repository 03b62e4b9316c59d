package dev.tidemark.engine.lookup;

import dev.tidemark.engine.event.Event;
import dev.tidemark.row.Arrival;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One key's history for {@code history: as_known}, where an event sees only the versions that arrived before it.
 *
 * <p>For example, a price of 10 is valid from Monday, and on Wednesday a restatement arrives that makes it 12 from
 * Monday. An event of Tuesday gets 10 if it arrived before the restatement, and 12 if it arrived after.
 *
 * <p>The versions are the leaves of a binary tree, in order of precedence. The answer is the last leaf that is valid at
 * the time, has arrived, and has not yet been replaced by a version with the same {@code valid_from}. Each node stores
 * bounds on its leaves, so a search can skip whole subtrees.
 */
final class KnownHistory {
    /**
     * A subtree, with bounds on its versions: the earliest {@code validFrom}, the latest {@code validTo} and the lowest
     * {@code number}. Versions are numbered from 0 in arrival order.
     *
     * @param replacedBy the highest number of a version that replaces one of these; the count of versions if one of
     *     them is never replaced
     */
    private record Node(
            long validFrom,
            long validTo,
            int number,
            int replacedBy,
            @Nullable Node lower,
            @Nullable Node higher) {
        @Nullable
        Node find(long time, int known) {
            if (number >= known || replacedBy < known || time < validFrom || validTo <= time) {
                return null;
            }
            if (lower == null || higher == null) {
                return this;
            }
            Node found = higher.find(time, known);
            return found != null ? found : lower.find(time, known);
        }
    }

    private final List<Version> versions;
    private final Node root;

    KnownHistory(List<Version> inArrivalOrder, Comparator<Version> precedence) {
        versions = inArrivalOrder;
        Map<Long, Integer> nextWithStart = new HashMap<>();
        List<Node> leaves = new ArrayList<>();
        for (int number = versions.size() - 1; number >= 0; number--) {
            Version version = versions.get(number);
            int replacedBy =
                    Objects.requireNonNullElse(nextWithStart.put(version.validFrom(), number), versions.size());
            leaves.add(new Node(version.validFrom(), version.validTo(), number, replacedBy, null, null));
        }
        leaves.sort(Comparator.comparing((Node leaf) -> versions.get(leaf.number()), precedence)
                .thenComparingInt(Node::number));
        root = tree(leaves);
    }

    private static Node tree(List<Node> leaves) {
        if (leaves.size() == 1) {
            return leaves.get(0);
        }
        Node lower = tree(leaves.subList(0, leaves.size() / 2));
        Node higher = tree(leaves.subList(leaves.size() / 2, leaves.size()));
        return new Node(
                Math.min(lower.validFrom(), higher.validFrom()),
                Math.max(lower.validTo(), higher.validTo()),
                Math.min(lower.number(), higher.number()),
                Math.max(lower.replacedBy(), higher.replacedBy()),
                lower,
                higher);
    }

    /**
     * The version that is valid at {@code time}, among those that arrived before the event. Returns null if there is
     * none, or if it is a deletion.
     */
    @Nullable
    Version at(long time, Event event) {
        Node leaf = root.find(time, countBefore(event.arrival()));
        Version winner = leaf == null ? null : versions.get(leaf.number());
        return winner == null || winner.deleted() ? null : winner;
    }

    private int countBefore(Arrival event) {
        int low = 0;
        int high = versions.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (versions.get(middle).arrivedBefore(event.arrivedAt(), event.seq())) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
