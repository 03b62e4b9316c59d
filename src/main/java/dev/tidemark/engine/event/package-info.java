/** What the engine's steps share: the event, the operator's interface, and what they need from outside. */
@NullMarked
package dev.tidemark.engine.event;

import org.jspecify.annotations.NullMarked;
