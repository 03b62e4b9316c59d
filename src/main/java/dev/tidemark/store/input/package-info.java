/**
 * The tables of streams and dimensions, the ledger of what was stored in them, and cuts.
 *
 * <p>The ledger has one entry for each INSERT or COPY that added rows to an input. A trigger writes it, with the rows'
 * {@code _seq} values, their first and last arrival times, and whether they were stored in arrival order. A cut is a
 * set of ledger entries, so it can be read again long after any database snapshot would have ended.
 */
@NullMarked
package dev.tidemark.store.input;

import org.jspecify.annotations.NullMarked;
