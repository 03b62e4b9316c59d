/** The queries behind the pages. Each gives a bounded answer, however large the run. */
@NullMarked
package dev.tidemark.store.chart;

import org.jspecify.annotations.NullMarked;
