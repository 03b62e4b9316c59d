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
 * @param snapshot the time of which each file is a full snapshot, as the user wrote it
 */
public record LoadOptions(
        FileSettings settings,
        boolean quarantine,
        boolean again,
        @Nullable Long replace,
        @Nullable String snapshot) {
    public static final LoadOptions STANDARD =
            new LoadOptions(FileSettings.NONE, /* quarantine= */ false, /* again= */ false, null, null);
}
