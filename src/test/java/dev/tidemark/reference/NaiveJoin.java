package dev.tidemark.reference;

import dev.tidemark.reference.Tables.Match;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/** The interval join as a loop over all pairs of rows. */
record NaiveJoin(Scenario s, Watermarks watermarks, Tables out) {
    /** Gives each row's outcome. */
    Function<Step, String> replay(List<Step> steps) {
        List<Step> lefts = new ArrayList<>();
        List<Step> rights = new ArrayList<>();
        for (Step step : steps) {
            if (isLate(step)) {
                out.rejects().add(new Tables.Reject(step.index(), "late", null));
            } else {
                boolean isLeft = step.row().input().equals(Scenario.LEFT);
                (isLeft ? lefts : rights).add(step);
                if (isLeft && s.selfMatch != null) {
                    rights.add(step);
                }
            }
        }
        for (Step left : lefts) {
            for (Step right : rights) {
                if (pair(left, right)) {
                    long decided = Math.max(left.index(), right.index());
                    out.matches().add(new Match(left.index(), right.index(), "matched", decided));
                }
            }
            if (!s.joinType.equals("inner") && rights.stream().noneMatch(right -> pair(left, right))) {
                alone(left.index(), null, left.time() + s.high);
            }
        }
        for (Step right : rights) {
            if (s.joinType.equals("full") && lefts.stream().noneMatch(left -> pair(left, right))) {
                alone(null, right.index(), right.time() - s.low);
            }
        }
        return step -> isLate(step) ? "late" : "accepted";
    }

    private boolean isLate(Step step) {
        return step.before() != null && s.allowed != null && step.time() + s.allowed < step.before();
    }

    private boolean pair(Step left, Step right) {
        List<Object> key = left.row().values(s.match);
        return key.stream().allMatch(Objects::nonNull)
                && key.equals(right.row().values(s.selfMatch == null ? s.match : s.selfMatch))
                && (s.joinAsKnown ? right.index() < left.index() : right.index() != left.index())
                && left.time() + s.low <= right.time()
                && right.time() <= left.time() + s.high;
    }

    private void alone(Long left, Long right, long latestPartner) {
        Long decided = watermarks.firstIndex(
                left == null ? right : left, w -> s.allowed != null && latestPartner + s.allowed < w);
        out.matches().add(new Match(left, right, decided == null ? "pending" : "unmatched", decided));
    }
}
