package io.backspool.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AppendFilesTest {
    private static final int FILES = 300;

    /** The other 16 of the 128 are for files that take large writes. */
    private static final int SHARED_DESCRIPTORS = 112;

    @TempDir
    Path directory;

    @Test
    void moreFilesThanDescriptorsAllGetTheirBytes() throws IOException {
        try (AppendFiles files = new AppendFiles(Disk.local())) {
            List<AppendFiles.Tail> tails = createMany(files);
            for (String round : List.of("a", "b")) {
                for (int i = 0; i < FILES; i++) {
                    tails.get(i).append(UTF_8.encode(round + i));
                }
            }
            // The first file has lost its descriptor by now.
            tails.get(0).sync();
        }

        for (int i = 0; i < FILES; i++) {
            assertThat(directory.resolve(i + ".log")).hasContent("a" + i + "b" + i);
        }
    }

    @Test
    void threadsThatTakeEachOthersDescriptorsLoseNoBytesAndLeakNothing() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(16);
        try (AppendFiles files = new AppendFiles(Disk.local())) {
            List<Callable<Boolean>> work = new ArrayList<>();
            for (AppendFiles.Tail tail : createMany(files)) {
                work.add(() -> {
                    tail.append(UTF_8.encode("a"));
                    tail.sync();
                    tail.append(UTF_8.encode("b"));
                    return true;
                });
            }
            for (int round = 0; round < 2; round++) {
                for (Future<Boolean> done : threads.invokeAll(work)) {
                    done.get();
                }
            }
            assertThat(ThisProcess.descriptorsIn(directory)).isEqualTo(SHARED_DESCRIPTORS);
        } finally {
            threads.shutdown();
        }
        assertThat(ThisProcess.descriptorsIn(directory)).isZero();
        for (int i = 0; i < FILES; i++) {
            assertThat(directory.resolve(i + ".log")).hasContent("abab");
        }
    }

    @Test
    void descriptorsAreBoundedAndGivenBack() throws IOException {
        try (AppendFiles files = new AppendFiles(Disk.local())) {
            List<AppendFiles.Tail> tails = createMany(files);
            assertThat(ThisProcess.descriptorsIn(directory)).isEqualTo(SHARED_DESCRIPTORS);

            tails.get(FILES - 1).close();
            assertThat(ThisProcess.descriptorsIn(directory)).isEqualTo(SHARED_DESCRIPTORS - 1);
        }
        assertThat(ThisProcess.descriptorsIn(directory)).isZero();
    }

    @Test
    void existingFileCanBeResumedButNotCreated() throws IOException {
        Path path = Files.writeString(directory.resolve("0.log"), "old");
        try (AppendFiles files = new AppendFiles(Disk.local())) {
            assertThatThrownBy(() -> files.create(path)).isInstanceOf(FileAlreadyExistsException.class);

            AppendFiles.Tail tail = files.resume(path, 3);
            tail.append(UTF_8.encode("new"));

            assertThat(tail.length()).isEqualTo(6);
        }
        assertThat(path).hasContent("oldnew");
    }

    private List<AppendFiles.Tail> createMany(AppendFiles files) throws IOException {
        List<AppendFiles.Tail> tails = new ArrayList<>();
        for (int i = 0; i < FILES; i++) {
            tails.add(files.create(directory.resolve(i + ".log")));
        }
        return tails;
    }
}
