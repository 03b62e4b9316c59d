package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.testing.Case;
import dev.tidemark.testing.Workbench;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TidemarkTest {
    @RegisterExtension
    final Workbench bench = new Workbench();

    @Test
    void aProgramOnAnEmbeddedDatabaseLearnsThatARunWasBlocked() {
        try (Tidemark tidemark = Tidemark.embedded(bench.folder().resolve("home"))) {
            tidemark.apply(Path.of(bench.file("tidemark.yaml", """
        streams: {s: {time: at, columns: {at: timestamp}}}
        pipelines:
          good: {from: s}
          bad: {from: s, checks: {never: {kind: sql, query: select 1, severity: block}}}
        """)));
            assertThat(tidemark.run("good", "bad"))
                    .extracting(RunResult::isBlocked)
                    .containsExactly(false, true);
        }
    }

    @Test
    void aProgramAppliesLoadsRunsAndReruns() {
        Path example = Case.named("02-corrections").folder();
        try (Tidemark tidemark = Tidemark.connect(bench.url())) {
            assertThat(tidemark.apply(example.resolve("tidemark.yaml"))).contains("added stream signups");
            assertThat(tidemark.load("signups", example.resolve("signups.csv"))).isEqualTo(4);

            RunResult run = tidemark.run("refused").get(0);
            RunResult again = tidemark.rerun(run.id());

            assertThat(run.outcomes()).containsEntry("accepted", 3L).containsEntry("late", 1L);
            assertThat(run.isCurrent()).isTrue();
            assertThat(again.isCurrent()).isFalse();
            assertThat(again.fingerprint()).isEqualTo(run.fingerprint());
            assertThatThrownBy(() -> tidemark.run("refuse")).hasMessageContaining("Did you mean 'refused'?");
        }
    }
}
