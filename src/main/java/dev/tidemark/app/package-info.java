/** The use cases, one class each. They open the transactions, and return typed records. The command line, the server and the Java API reach the database only through them. */
@NullMarked
package dev.tidemark.app;

import org.jspecify.annotations.NullMarked;
