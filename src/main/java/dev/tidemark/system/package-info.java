/** What any layer may need of the process: its build, waiting, temporary files, shutdown and error messages. */
@NullMarked
package dev.tidemark.system;

import org.jspecify.annotations.NullMarked;
