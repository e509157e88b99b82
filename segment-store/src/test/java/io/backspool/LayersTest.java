package io.backspool;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayersTest {
    private static final JavaClasses STORE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("testkit"))
            .importPackages("io.backspool");

    /** From the top down. A package may use only those on later lines. */
    private static final List<List<String>> LAYERS = List.of(
            List.of(".internal.fetch"),
            List.of("", ".internal.ingest"),
            List.of(".internal.tools", ".internal.snapshots", ".internal.upload"),
            List.of(".internal.query"),
            List.of(".internal.cleaner", ".internal.broker", ".internal.remote"),
            List.of(".internal.log"),
            List.of(".internal.segment"),
            List.of(".internal.config"),
            List.of(".internal.providers", ".internal.record"),
            List.of(".internal.io"),
            List.of(".model"),
            List.of(".spi", ".internal.access"));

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
        for (int layer = 0; layer < LAYERS.size(); layer++) {
            for (String name : packages(LAYERS.subList(layer, layer + 1))) {
                String[] others = Arrays.stream(packages(LAYERS.subList(0, layer + 1)))
                        .filter(other -> !other.equals(name))
                        .toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage(name)
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(others)
                        .check(STORE);
            }
        }
    }

    @Test
    void builtInProvidersUseOnlyTheSpi() {
        noClasses()
                .that()
                .resideInAPackage("..internal.providers")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..internal.record", "..internal.io", "..internal.access", "..model")
                .check(STORE);
    }

    @Test
    void onlyTheIoPackageTouchesFiles() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..internal.io")
                // The file provider's files are a bucket's, and like any provider it reaches them by itself.
                .and()
                .haveNameNotMatching(".*\\.providers\\.File(RemoteStorage|Bucket|KeyLock).*")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.nio\\.file\\.Files|java\\.nio\\.channels\\..*|java\\.io\\.(RandomAccess)?File.*")
                .check(STORE);
    }
}
