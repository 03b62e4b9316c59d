package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.OffsetLookup;
import dev.tidemark.model.ChainLevel;
import dev.tidemark.model.DiffValue;
import dev.tidemark.model.QueryResult;
import dev.tidemark.model.WindowFilter;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import dev.tidemark.store.SqlTemplate;
import dev.tidemark.store.TextQuery;
import dev.tidemark.store.Transaction;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Follows the differences between two runs down their chains, one upstream after another, to the source events. */
public final class ChainDiff {
    private static final String CAUSE = "_change, _cause, _seq, _event_id, _event_time";
    private static final String DETAIL =
            "_old_outcome, _new_outcome, _lookup, _old_version, _new_version, _recorded_at";

    private ChainDiff() {}

    /**
     * It stops where the two runs read different pipelines, or windows with other groups, whose rows cannot be paired.
     */
    public static List<ChainLevel> below(
            Transaction transaction,
            RunView before,
            RunView after,
            WindowFilter filter,
            BigDecimal tolerance,
            long limit) {
        List<ChainLevel> levels = new ArrayList<>();
        StringBuilder steps = new StringBuilder("with level0 as (select * from "
                + new DiffReader(transaction, before, after, filter).call("diff_events", tolerance) + ")");
        for (RunView was = before.upstream(transaction), now = after.upstream(transaction);
                was != null && now != null;
                was = was.upstream(transaction), now = now.upstream(transaction)) {
            Lineage old = Lineage.of(transaction, was);
            Lineage fresh = Lineage.of(transaction, now);
            if (!was.run().pipeline().equals(now.run().pipeline()) || !old.key().equals(fresh.key())) {
                break;
            }
            DiffReader reader = new DiffReader(transaction, was, now);
            boolean hasShares = now.pipeline().windowing().isPresent()
                    && was.pipeline().windowing().isPresent();
            List<DiffValue> values = hasShares ? reader.values() : List.of();
            List<DiffColumns.Slot> shares = hasShares ? reader.valueSlots() : List.of();
            int number = levels.size() + 1;
            steps.append(",\n").append(level(number, old, fresh, reader, shares, sharesOffsetLookup(was, now)));
            RunView.preferHashJoins(transaction);
            QueryResult rows = TextQuery.fetch(
                    transaction, steps + "\n" + select(number, fresh, shares, values), limit, row -> {});
            levels.add(new ChainLevel(
                    List.of(was.run(), now.run()),
                    fresh.key().stream().map(ResultColumn::name).toList(),
                    values,
                    rows));
        }
        return levels;
    }

    /** Whether both runs' chains read their clock offsets from one dimension, so that it can give a row two times. */
    private static boolean sharesOffsetLookup(RunView was, RunView now) {
        List<Optional<OffsetLookup>> offsets = Stream.of(was, now)
                .map(view -> view.version()
                        .definition()
                        .chainOf(view.pipeline())
                        .get(0)
                        .offsetLookup())
                .toList();
        return offsets.get(0).isPresent() && offsets.get(0).equals(offsets.get(1));
    }

    private static String level(
            int number,
            Lineage old,
            Lineage fresh,
            DiffReader reader,
            List<DiffColumns.Slot> shares,
            boolean timesMove) {
        String isMoved = timesMove ? "o._event_time <> n._event_time" : "false";
        String wanted = "select key, _%1$s_index as as_of from wanted" + number + " where _%1$s_index is not null";
        String differs = shares.stream()
                .map(share -> share.sql(" or o.%1$s is distinct from n.%1$s"))
                .collect(joining());
        // A pair's diff also lists the event whose arrival ended an outer row, although that is no part of the row.
        String isBehind = fresh.isJoin()
                ? "_cause is not null or not exists (select from listed" + number
                        + " as other where other._key = coalesce(o._key, n._key))"
                : "coalesce(o._index, n._index) is not null and (o._index is null or n._index is null or _cause is not null"
                        + differs + " or " + isMoved + ")";
        boolean readsPipeline =
                !old.upstreamKey().isEmpty() || !fresh.upstreamKey().isEmpty();
        return SqlTemplate.of(ChainDiff.class, "chain/level.sql")
                .with("level", String.valueOf(number))
                .with("previous", String.valueOf(number - 1))
                .with("old_members", old.members(wanted.formatted("old"), shares))
                .with("new_members", fresh.members(wanted.formatted("new"), shares))
                .with("listed_key", RowKeys.json(fresh.key(), column -> "e." + Sql.name(reader.nameOf(column))))
                .with("listed_member", readsPipeline ? "coalesce(_upstream_key, to_jsonb(_seq))" : "to_jsonb(_seq)")
                .with("diff_events", reader.call("diff_events", BigDecimal.ZERO))
                .with(
                        "shares",
                        shares.stream()
                                .map(share -> share.sql(" o.%1$s as old_%1$s, n.%1$s as new_%1$s,"))
                                .collect(joining()))
                .with("is_moved_here", readsPipeline ? "false" : isMoved)
                .with("is_behind", isBehind)
                .render();
    }

    /** The columns have the names that {@code diff_events} gives them. */
    private static String select(int number, Lineage lineage, List<DiffColumns.Slot> shares, List<DiffValue> values) {
        StringJoiner columns = new StringJoiner(", ")
                .add(RowKeys.columns(lineage.key(), "_key"))
                .add(CAUSE);
        for (int i = 0; i < shares.size(); i++) {
            DiffColumns.Slot share = shares.get(i);
            columns.add(TextQuery.select("old_" + share.alias(), values.get(i).oldColumn(), share.sqlType()));
            columns.add(TextQuery.select("new_" + share.alias(), values.get(i).newColumn(), share.sqlType()));
        }
        columns.add(DETAIL + (lineage.upstreamKey().isEmpty() ? "" : ", _upstream_key, _old_index, _new_index"));
        return "select " + columns + " from level" + number + " order by " + RunView.names(lineage.key())
                + ", _seq, _event_time, _upstream_key";
    }
}
