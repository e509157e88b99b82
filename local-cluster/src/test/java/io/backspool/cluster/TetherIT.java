package io.backspool.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TetherIT {
    @Test
    void brokerEndsWhenItsParentIsKilled(@TempDir Path dir) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process parent = new ProcessBuilder(
                        java,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Parent.class.getName(),
                        dir.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try (BufferedReader out = parent.inputReader()) {
            ProcessHandle broker =
                    ProcessHandle.of(Long.parseLong(out.readLine())).orElseThrow();
            assertThat(runs(broker)).isTrue();

            parent.toHandle().destroyForcibly();

            long deadline = System.nanoTime() + ChildProcess.PATIENCE.toNanos();
            while (runs(broker) && System.nanoTime() - deadline < 0) {
                Thread.sleep(50);
            }
            assertThat(runs(broker)).isFalse();
        } finally {
            parent.destroyForcibly();
        }
    }

    /** An orphan that has exited counts as alive until someone reaps it, but it has no command any more. */
    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }

    static final class Parent {
        public static void main(String[] args) throws IOException {
            try (LocalCluster cluster = LocalCluster.start(Path.of(args[0]))) {
                System.out.println(cluster.broker().pid());
                System.in.read();
            }
        }
    }
}
