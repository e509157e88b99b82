package io.backspool;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayersTest {
    private static final JavaClasses STORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("testkit"))
            .importPackages("io.backspool");

    /** From the top down. A package may use those on later lines. */
    private static final List<List<String>> LAYERS = List.of(
            List.of(""),
            List.of(".internal.replay", ".internal.integrity", ".internal.lifecycle", ".internal.importing"),
            List.of(".internal.broker"),
            List.of(".internal.dump", ".internal.timeline"),
            List.of(".internal.partition"),
            List.of(".internal.segment"),
            List.of(".internal.settings"),
            List.of(".internal.batch", ".internal.index", ".internal.retention", ".internal.roll"),
            List.of(".internal.disk", ".internal.text"),
            List.of(".model"),
            List.of(".spi"));

    private static String[] packages(List<List<String>> layers) {
        return layers.stream()
                .flatMap(List::stream)
                .map(name -> "io.backspool" + name)
                .toArray(String[]::new);
    }

    @Test
    void everyPackageHasALayer() {
        noClasses().should().resideOutsideOfPackages(packages(LAYERS)).check(STORE);
    }

    @Test
    void packagesDependOnlyDownwards() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(layer, layer + 1)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(0, layer)))
                    .check(STORE);
        }
        slices().matching("io.backspool.internal.(*)").should().beFreeOfCycles().check(STORE);
    }

    @Test
    void builtInProvidersUseOnlyTheSpi() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.index", "..internal.retention", "..internal.roll")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..internal.batch", "..internal.disk", "..model")
                .check(STORE);
    }

    @Test
    void onlyTheDiskPackageTouchesFiles() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.disk")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.nio\\.file\\.Files|java\\.nio\\.channels\\..*|java\\.io\\.(RandomAccess)?File.*")
                .check(STORE);
    }
}
