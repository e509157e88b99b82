package io.backspool.connect;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class SinkImportsTest {
    @Test
    void theSinkUsesNoInternalPackageOfTheStoreButIngest() {
        noClasses()
                .should()
                .dependOnClassesThat(resideInAPackage("io.backspool.internal..")
                        .and(resideOutsideOfPackage("io.backspool.internal.ingest")))
                .check(new ClassFileImporter()
                        .withImportOption(new ImportOption.DoNotIncludeTests())
                        .importPackages("io.backspool.connect"));
    }
}
