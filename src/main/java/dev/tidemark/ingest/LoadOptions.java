package dev.tidemark.ingest;

import dev.tidemark.definition.FileSettings;
import org.jspecify.annotations.Nullable;

/**
 * The options of a load.
 *
 * @param settings file settings that override those of the definition
 * @param quarantine whether to put bad rows in the quarantine instead of refusing the load
 * @param again whether to load a file even if the same content was loaded before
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
