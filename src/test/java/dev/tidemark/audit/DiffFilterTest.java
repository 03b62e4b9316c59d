package dev.tidemark.audit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.testing.Reply;
import dev.tidemark.testing.Workbench;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The options that choose some of a diff's windows. */
class DiffFilterTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @BeforeEach
    void run() {
        Shop.open(bench, Shop.DEFINITION.replace("allowed: 1m", "allowed: 1h") + """
                  rolled: {from: takings, window: {type: tumbling, size: 1h}, group_by: [city], aggregates: {n: sum(n)}}
                  plain: {from: sales}
                """);
        Shop.sell(bench, "f 00:59 03:00 x 1", "g 01:00 03:00 x 1", "h 01:30 03:00 y 1", "i 02:00 03:00 z 1");
        bench.run();
    }

    private Reply diff(String pipeline, String options) {
        return bench.tidemark(
                ("diff previous current --events --pipeline " + pipeline + " " + options.replace("@", "2026-03-02T09:"))
                        .split(" "));
    }

    @Test
    void theyChooseWindowsAndTheirEvents() {
        Map.of(
                        "--at @01:00Z",
                        "gh",
                        "--from @01:00Z",
                        "ghi",
                        "--to @01:00Z",
                        "f",
                        "--from @00:59Z --to @01:01Z",
                        "fgh",
                        "--group city=Oslo",
                        "fg",
                        "--group city=",
                        "i",
                        "--at @01:59Z --group city=Oslo",
                        "g")
                .forEach((options, ids) -> assertThat(diff("takings", "--json " + options)
                                .exited(1)
                                .json()
                                .get("events")
                                .valueStream()
                                .map(event -> event.get("_event_id").asString())
                                .sorted()
                                .collect(joining()))
                        .as(options)
                        .isEqualTo(ids));
        assertThat(diff("takings", "--group city=';--").succeeded().err()).contains("Neither run has such a window");
        Reply equal = bench.tidemark("diff", "1", "1", "--group", "city=Oslo").succeeded();
        assertThat(equal.out() + equal.err())
                .isEqualToIgnoringNewLines("Runs 1 and 1 of takings do not differ in the chosen windows.");
    }

    @Test
    void onlyTheChosenWindowsAreFollowedDownAChain() {
        assertThat(diff("rolled", "--json --group city=Bergen")
                        .exited(1)
                        .json()
                        .at("/upstream/0/events")
                        .findValuesAsString("_event_id"))
                .containsExactly("h");
    }

    @Test
    void wrongOnesAreRefused() {
        diff("takings", "--group town=Oslo").failed(2, "no group 'town'");
        diff("takings", "--group city=Oslo --group city=Bergen").failed(2, "once for each column");
        diff("takings", "--at @01:00Z --to @02:00Z").failed(2, "either --at");
        diff("takings", "--from @02:00Z --to @01:00Z").failed(2, "earlier than --to");
        diff("plain", "--at @01:00Z").failed(2, "no windows");
    }
}
