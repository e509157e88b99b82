package io.backspool.examples.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
    @TempDir
    Path dir;

    @Test
    void secondRunLeavesTheFirstStoreAlone() throws IOException {
        try (Workspace first = Workspace.under(dir)) {
            Files.writeString(first.store().resolve("notes"), "mine");
            first.keepStore();
        }
        try (Workspace second = Workspace.under(dir)) {
            assertThat(second.store()).isEqualTo(dir.resolve("demo-store-2"));
        }
        assertThat(dir.resolve("demo-store/notes")).hasContent("mine");
    }

    @Test
    void unfinishedRunRemovesWhatItCreated() throws IOException {
        Workspace workspace = Workspace.under(dir);
        Files.writeString(workspace.store().resolve("half"), "written");

        workspace.close();

        assertThat(dir).isEmptyDirectory();
        assertThat(workspace.clusterDir()).doesNotExist();
    }

    @Test
    void emptyDirectoryOfTheUsersIsUsedAndNeverRemoved() throws IOException {
        Workspace.at(dir).close();

        assertThat(dir).isDirectory();
    }

    @Test
    void directoryThatHoldsAnythingIsRefused() throws IOException {
        Path file = Files.writeString(dir.resolve("notes"), "mine");

        assertThatThrownBy(() -> Workspace.at(dir)).hasMessageContaining("not an empty directory");
        assertThatThrownBy(() -> Workspace.at(file)).hasMessageContaining("not an empty directory");
        assertThat(file).hasContent("mine");
    }

    @Test
    void storeThatCannotBeCreatedIsRefusedWithTheCause() throws IOException {
        Path file = Files.writeString(dir.resolve("notes"), "mine");

        assertThatThrownBy(() -> Workspace.at(file.resolve("a/b")))
                .hasMessageContaining(file + " is not a writable directory");
    }
}
