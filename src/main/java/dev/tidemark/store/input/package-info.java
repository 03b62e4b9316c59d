/** The tables of streams and dimensions, the ledger of what was stored in them, and cuts. */
@NullMarked
package dev.tidemark.store.input;

import org.jspecify.annotations.NullMarked;
