package dev.tidemark.ingest.value;

import dev.tidemark.definition.Micros;
import dev.tidemark.definition.Words;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns one column's local times into instants, and counts those that a change of the clocks makes doubtful. A time
 * that occurs twice is taken as the earlier one, and one that is skipped moves forward by the length of the gap.
 */
public final class LocalTimes {
    private long repeated;
    private long skipped;
    private String firstRepeated = "";
    private String firstSkipped = "";

    /** Takes the local time as microseconds since 1970-01-01 00:00. */
    public long instant(long local, ZoneId zone) {
        if (zone instanceof ZoneOffset offset) {
            return local - offset.getTotalSeconds() * Micros.SECOND;
        }
        LocalDateTime time = LocalDateTime.ofInstant(Micros.toInstant(local), ZoneOffset.UTC);
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time);
        if (offsets.isEmpty()) {
            firstSkipped = skipped++ == 0 ? time + " in " + zone : firstSkipped;
            return Micros.of(time.atZone(zone).toInstant());
        }
        if (offsets.size() > 1 && repeated++ == 0) {
            firstRepeated = time + " in " + zone;
        }
        return instant(local, offsets.get(0));
    }

    /** Each is written to follow the column's name. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (repeated > 0) {
            warnings.add("has " + Words.count(repeated, "local time") + (repeated == 1 ? " that occurs" : " that occur")
                    + " twice, as the clocks go back, such as " + firstRepeated
                    + ". Each is read as the earlier one. To tell them apart, export times with their offset");
        }
        if (skipped > 0) {
            warnings.add("has " + Words.count(skipped, "local time") + (skipped == 1 ? " that does" : " that do")
                    + " not occur, as the clocks go forward, such as " + firstSkipped
                    + ". Each is moved forward by the gap. Check the input's 'zone'");
        }
        return warnings;
    }
}
