package dev.tidemark.engine;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tidemark.reference.Reference;
import dev.tidemark.reference.Scenario;
import dev.tidemark.reference.Scenario.Operator;
import dev.tidemark.reference.Scenarios;
import dev.tidemark.reference.Tables;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgainstReferenceTest {
    @Test
    void agreesOnEverySmallTumblingScenario() {
        List<Scenario> scenarios = Scenarios.everySmallTumbling();

        assertThat(scenarios).hasSize(14_058);
        scenarios.forEach(s -> Trials.assertSame(Driver.replay(s), Reference.replay(s), s));
    }

    /** Agreement says little unless the draws reach every kind of result, so that is checked too. */
    @ParameterizedTest
    @CsvSource({
        "NONE, accepted duplicate missing filtered invalid future",
        "TUMBLING, late backfilled pending published closed watermark late_event end_of_input backfill",
        "SLIDING, late backfilled pending published closed watermark late_event end_of_input backfill",
        "CALENDAR, late backfilled pending published closed watermark late_event end_of_input backfill",
        "SESSION, late pending published closed watermark late_event end_of_input retraction",
        "JOIN, late duplicate missing matched unmatched pending",
        "SORT, late held released",
        "TIMELINE, bounded unbounded"
    })
    void agreesOnRandomDefinitions(Operator operator, String kinds) {
        Set<String> seen = new HashSet<>();
        Trials.forAll(operator, 400, s -> {
            Tables expected = Reference.replay(s);
            Trials.assertSame(Driver.replay(s), expected, "");
            expected.trace().forEach(row -> seen.add(row.outcome()));
            expected.windows().forEach(row -> seen.add(row.status()));
            expected.publications().forEach(row -> seen.add(row.values() == null ? "retraction" : row.trigger()));
            expected.matches().forEach(row -> seen.add(row.status()));
            expected.ordered().forEach(row -> seen.add(row.position() == null ? "held" : "released"));
            expected.timeline().forEach(row -> seen.add(row.to() == null ? "unbounded" : "bounded"));
        });

        assertThat(seen).contains(kinds.split(" "));
    }

    @Test
    void theReferenceUsesNothingButTheJdk() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("dev.tidemark.reference", "java..")
                .check(new ClassFileImporter().importPackagesOf(Reference.class));
    }
}
