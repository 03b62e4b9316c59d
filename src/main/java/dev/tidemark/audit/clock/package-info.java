/** Estimates a source's clock from its rows' lags. A lag is a row's arrival time less its uncorrected event time. */
@NullMarked
package dev.tidemark.audit.clock;

import org.jspecify.annotations.NullMarked;
