package io.backspool.connect;

import io.backspool.cluster.LocalCluster;
import io.backspool.cluster.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** One broker, and one worker with the packaged plugin, for all integration tests. Its logs stay under target. */
record SharedCluster(LocalCluster cluster, Worker worker, Path dir) implements AutoCloseable {
    static final Path PLUGIN_PATH = Path.of("target/plugin");

    private static SharedCluster start() {
        try {
            Path dir = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "cluster-");
            LocalCluster cluster = LocalCluster.start(dir, new SecureListener(dir).create());
            return new SharedCluster(cluster, cluster.startWorker(PLUGIN_PATH, SecureListener.WORKER_PROPERTIES), dir);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The same broker, with a worker that the caller has started and will stop. */
    SharedCluster with(Worker other) {
        return new SharedCluster(cluster, other, dir);
    }

    SecureListener secure() {
        return new SecureListener(dir);
    }

    Path store(String name) {
        return dir.resolve("stores").resolve(name);
    }

    @Override
    public void close() {
        cluster.close();
    }

    /** Starts the cluster for the first test that asks, and closes it after the last. */
    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == SharedCluster.class;
        }

        @Override
        public SharedCluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(SharedCluster.class, key -> start(), SharedCluster.class);
        }
    }
}
