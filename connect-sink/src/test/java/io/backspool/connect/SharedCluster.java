package io.backspool.connect;

import io.backspool.cluster.LocalCluster;
import io.backspool.cluster.S3Server;
import io.backspool.cluster.Worker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** A broker, an S3 server and a worker with the packaged plugin, for all integration tests. The logs stay in target. */
record SharedCluster(LocalCluster cluster, S3Server s3, Worker worker, Path dir) implements AutoCloseable {
    static final Path PLUGIN_PATH = Path.of("target/plugin");

    private static SharedCluster start() {
        try {
            Path dir = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "cluster-");
            LocalCluster cluster = LocalCluster.start(dir, new SecureListener(dir).create());
            S3Server s3 = S3Server.start(dir.resolve("s3"));
            Worker worker = cluster.startWorker(PLUGIN_PATH, SecureListener.WORKER_PROPERTIES, s3.environment());
            return new SharedCluster(cluster, s3, worker, dir);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The same broker, with a worker that the caller has started and will stop. */
    SharedCluster with(Worker other) {
        return new SharedCluster(cluster, s3, other, dir);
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
        s3.close();
    }

    /**
     * Starts the cluster for the first test that asks, and closes it after the fork's last. With several forks, JUnit's
     * root context lasts for only one class.
     */
    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == SharedCluster.class;
        }

        @Override
        public SharedCluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getStore(ExtensionContext.StoreScope.LAUNCHER_SESSION, ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(SharedCluster.class, key -> start(), SharedCluster.class);
        }
    }
}
