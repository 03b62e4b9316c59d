package dev.tidemark.ingest;

import dev.tidemark.definition.FileSettings;
import org.jspecify.annotations.Nullable;

/**
 * How to load.
 *
 * @param settings outrank those of the definition
 * @param quarantine whether to set bad rows aside, and not refuse the load
 * @param again whether to load content that the input has already
 * @param replace a load to void in the same transaction
 */
public record LoadOptions(
        FileSettings settings,
        boolean quarantine,
        boolean again,
        @Nullable Long replace) {
    public static final LoadOptions STANDARD =
            new LoadOptions(FileSettings.NONE, /* quarantine= */ false, /* again= */ false, null);
}
