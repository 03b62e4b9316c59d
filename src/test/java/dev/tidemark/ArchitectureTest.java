package dev.tidemark;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tidemark.plan.Operation;
import dev.tidemark.plan.Pipeline;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");

    /** A package may use those after it. */
    private static final List<String> LAYERS = List.of(
            "cli",
            "server",
            "json",
            "text",
            "app",
            "rehearsal",
            "evidence",
            "erasure",
            "audit",
            "run",
            "ingest",
            "store",
            "model",
            "engine",
            "row",
            "yaml",
            "plan",
            "definition",
            "system");

    private static final String[] FRONT_ENDS = {
        "dev.tidemark", "dev.tidemark.cli..", "dev.tidemark.server..", "dev.tidemark.json..", "dev.tidemark.text.."
    };

    @Test
    void everyPackageIsInALayer() {
        assertThat(PRODUCT.getPackage("dev.tidemark").getSubpackages())
                .extracting(JavaPackage::getRelativeName)
                .containsExactlyInAnyOrderElementsOf(LAYERS);
    }

    @Test
    void dependenciesPointOneWay() {
        for (int i = 1; i < LAYERS.size(); i++) {
            String[] above = LAYERS.subList(0, i).stream()
                    .map(name -> "dev.tidemark." + name + "..")
                    .toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAPackage("dev.tidemark." + LAYERS.get(i) + "..")
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(above)
                    .check(PRODUCT);
        }
    }

    /** Every layer throws the API's exception, which cannot move. jOOQ's generated packages refer to one another. */
    @Test
    void noPackagesFormACycle() {
        slices().matching("dev.(**)")
                .should()
                .beFreeOfCycles()
                .ignoreDependency(alwaysTrue(), belongToAnyOf(TidemarkException.class))
                .ignoreDependency(resideInAPackage("dev.tidemark.store.generated.."), alwaysTrue())
                .check(PRODUCT);
    }

    @Test
    void frontEndsReachTheDatabaseOnlyThroughTheUseCases() {
        noClasses()
                .that()
                .resideInAnyPackage(FRONT_ENDS)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.tidemark.store..")
                .check(PRODUCT);
    }

    @Test
    void onlyThePlanAsksWhichOperatorAPipelineHas() {
        List<JavaClass> asking = PRODUCT.stream()
                .filter(type -> type.getInstanceofChecks().stream()
                        .anyMatch(check -> check.getRawType().isAssignableTo(Operation.class)))
                .toList();

        assertThat(asking).containsExactly(PRODUCT.get(Pipeline.class));
    }

    @Test
    void theEngineHasNoDatabaseFileThreadOrClock() {
        noClasses()
                .that()
                .resideInAPackage("dev.tidemark.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "org.jooq..", "java.nio.file..", "java.util.concurrent..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, java.time.Clock.class, Random.class)
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(PRODUCT);
    }

    @Test
    void onlyTheStoreSpeaksToTheDriver() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.tidemark.store..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql..", "javax.sql..", "org.postgresql..", "org.jooq..", "com.zaxxer..")
                .check(PRODUCT);
    }

    @Test
    void theApiShowsNoInternalType() {
        assertThat(PRODUCT.stream()
                        .filter(type -> type.getPackageName().equals("dev.tidemark") && !type.isAnonymousClass())
                        .flatMap(type -> type.getCodeUnits().stream())
                        .filter(member -> member.getModifiers().toString().contains("PUBLIC"))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream())
                        .map(JavaClass::getPackageName))
                .isNotEmpty()
                .noneMatch(name -> name.startsWith("dev.tidemark."));
    }
}
