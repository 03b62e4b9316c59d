package dev.tidemark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");

    /** A package may use those after it. */
    private static final List<String> LAYERS =
            List.of("cli", "server", "json", "audit", "run", "ingest", "store", "engine", "row", "definition");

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
                    .allowEmptyShould(true)
                    .check(PRODUCT);
        }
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
                .resideInAnyPackage("org.postgresql..", "org.jooq..", "com.zaxxer..")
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
