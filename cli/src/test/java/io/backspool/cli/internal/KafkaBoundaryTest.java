package io.backspool.cli.internal;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only a restore needs Kafka's client, and no other command pays for loading it. */
class KafkaBoundaryTest {
    @Test
    void onlyTheRestorePackageUsesKafka() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.backspool.cli.internal.restore")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.kafka..")
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("io.backspool.cli"));
    }

    @Test
    void aReplayLoadsNoClassOfKafka(@TempDir Path dir) throws Exception {
        Path store = dir.resolve("store");
        Path output = dir.resolve("output");
        Run.importing(store, Run.json("{'topic':'orders'}")).succeeded();

        Process replay = new ProcessBuilder(
                        Run.forked("-verbose:class", List.of("replay", "--store", store.toString())))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();

        assertThat(replay.waitFor()).isZero();
        assertThat(Files.readAllLines(output))
                .anyMatch(line -> line.contains("RestoreCommand"))
                .noneMatch(line -> line.contains("org.apache.kafka"));
    }
}
