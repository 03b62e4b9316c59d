package dev.tidemark.store.audit;

import static java.util.stream.Collectors.joining;

import dev.tidemark.definition.Column;
import dev.tidemark.definition.Input;
import dev.tidemark.definition.Lookup;
import dev.tidemark.plan.Relation;
import dev.tidemark.plan.ResultColumn;
import dev.tidemark.store.Sql;
import dev.tidemark.store.Transaction;
import dev.tidemark.store.result.EventRows;
import java.util.List;

/** The queries for a run's events that the pipeline's own views cannot answer, as the connected role may ask them. */
sealed interface StoredEvents {
    static StoredEvents of(Transaction transaction, RunView view) {
        return Access.seesTables(transaction) ? new InTables(view) : new InViews(view, new ReaderViews(view.version()));
    }

    /** A query for all events, with any columns of {@code trace} or {@code enriched}. */
    String traced(List<ResultColumn> columns);

    /** The same for the events that reached the operator. */
    String enriched(List<ResultColumn> columns);

    /** A query for the lookup versions or the window bounds of the event at an arrival index. */
    String foundFor(String index, String seq, List<Column> columns);

    /** A query for a stream's rows with their {@code _arrived_at}. It ends in a WHERE, which may go on to test {@code _seq}. */
    String rowsOf(Input stream);

    /** A FROM item that has the versions of a lookup's dimension. */
    String versionsOf(Lookup lookup);

    record InTables(RunView view) implements StoredEvents {
        @Override
        public String traced(List<ResultColumn> columns) {
            return view.layout()
                    .events()
                    .select(Relation.TRACE, columns, view.run().id());
        }

        @Override
        public String enriched(List<ResultColumn> columns) {
            return view.layout()
                    .events()
                    .select(Relation.ENRICHED, columns, view.run().id());
        }

        @Override
        public String foundFor(String index, String seq, List<Column> columns) {
            return "select " + Sql.names(columns) + view.fromTable(Relation.TRACE) + " and "
                    + EventRows.between(index, index);
        }

        @Override
        public String rowsOf(Input stream) {
            return "select " + Sql.names(stream.columns()) + ", _arrived_at from " + Sql.table(stream) + " where true";
        }

        @Override
        public String versionsOf(Lookup lookup) {
            return Sql.table(lookup.dimension());
        }
    }

    /** Of an event that did not reach the operator, it has only what {@code trace} has. */
    record InViews(RunView view, ReaderViews views) implements StoredEvents {
        @Override
        public String traced(List<ResultColumn> columns) {
            List<ResultColumn> ofAll = views.traced();
            String all = views.traced(view.run().id());
            return ofAll.containsAll(columns)
                    ? "select " + RunView.names(columns) + " from (" + all + ") as t"
                    : columns.stream()
                                    .map(column -> (ofAll.contains(column) ? "t." : "e.") + Sql.name(column.name()))
                                    .collect(joining(", ", "select ", ""))
                            + " from (" + all + ") as t left join ("
                            + views.enriched(view.run().id()) + ") as e on e._seq = t._seq";
        }

        @Override
        public String enriched(List<ResultColumn> columns) {
            return "select " + RunView.names(columns) + " from ("
                    + views.enriched(view.run().id()) + ") as e";
        }

        @Override
        public String foundFor(String index, String seq, List<Column> columns) {
            boolean isOfAll =
                    views.traced().stream().map(ResultColumn::column).toList().containsAll(columns);
            int run = view.run().id();
            return "select " + Sql.names(columns) + " from (" + (isOfAll ? views.traced(run) : views.enriched(run))
                    + ") as e where _seq = " + seq;
        }

        @Override
        public String rowsOf(Input stream) {
            boolean isShown = stream.equals(view.pipeline().from());
            return isShown
                    ? "select " + Sql.names(stream.columns()) + ", _arrived_at from ("
                            + views.enriched(view.run().id()) + ") as e where true"
                    : "select from (select 0 as _seq) as none where false";
        }

        @Override
        public String versionsOf(Lookup lookup) {
            return views.versions(lookup);
        }
    }
}
