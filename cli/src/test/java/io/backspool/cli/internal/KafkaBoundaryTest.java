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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Only a restore needs Kafka's client, and no other command pays for loading it. */
class KafkaBoundaryTest {
    @Test
    void theCommandReachesKafkaOnlyThroughTheLibraries() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.kafka..")
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("io.backspool.cli", "io.backspool.text"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ls", "replay"})
    void readingLoadsNoClassOfKafkaRestoreSearchOrS3(String command, @TempDir Path dir) throws Exception {
        Path store = dir.resolve("store");
        Path output = dir.resolve("output");
        Run.importing(store, Run.json("{'topic':'orders'}")).succeeded();

        Process process = new ProcessBuilder(
                        Run.forked("-verbose:class", List.of(command, "--store", store.toString())))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();

        assertThat(process.waitFor()).isZero();
        assertThat(Files.readAllLines(output))
                .anyMatch(line -> line.contains("RestoreCommand"))
                .noneMatch(line -> line.contains("org.apache.kafka") || line.contains("io.backspool.restore"))
                .noneMatch(line -> line.contains("io.backspool.search.internal") || line.contains("dev.cel"))
                .noneMatch(line -> line.contains("software.amazon") || line.contains("io.backspool.s3"));
    }
}
