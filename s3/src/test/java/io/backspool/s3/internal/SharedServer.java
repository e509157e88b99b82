package io.backspool.s3.internal;

import io.backspool.cluster.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Gives all test classes one server, since starting it takes longer than most of them. */
final class SharedServer extends TypeBasedParameterResolver<S3Server> {
    @Override
    public S3Server resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Running.class, key -> start(), Running.class)
                .server();
    }

    private static Running start() {
        try {
            Path dir = Files.createTempDirectory("s3-server");
            return new Running(dir, S3Server.start(dir));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private record Running(Path dir, S3Server server) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            server.close();
            try (Stream<Path> files = Files.walk(dir)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
