package io.backspool;

import static java.util.Objects.requireNonNull;

import io.backspool.internal.io.IoCallable;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Buckets in memory, as {@code memory://NAME}, whose every call a test can watch and disturb. */
public final class MemoryStorage implements RemoteStorage {
    private static final Map<String, Server> SERVERS = new ConcurrentHashMap<>();

    private Server server;

    /** Stands between a call and its effect. */
    public interface Network {
        <T> T call(String method, String key, IoCallable<T> effect) throws IOException;
    }

    /** One bucket. */
    public static final class Server implements AutoCloseable {
        public static final Network RELIABLE = new Network() {
            @Override
            public <T> T call(String method, String key, IoCallable<T> effect) throws IOException {
                return effect.call();
            }
        };
        public static final Network DOWN = new Network() {
            @Override
            public <T> T call(String method, String key, IoCallable<T> effect) throws IOException {
                throw new IOException("The bucket is away.");
            }
        };

        public final String url;
        public final Map<String, byte[]> objects = new ConcurrentHashMap<>();
        /** Each call's method and key. */
        public final List<String> requests = Collections.synchronizedList(new ArrayList<>());
        /** The size of all ranges that have been downloaded. */
        public final AtomicLong rangeBytes = new AtomicLong();
        /** How many of the next downloads have a bit flipped. */
        public final AtomicInteger flips = new AtomicInteger();

        public volatile Network network = RELIABLE;
        public volatile boolean enforcesConditions = true;

        public Server() {
            this(UUID.randomUUID().toString());
        }

        public Server(String name) {
            url = "memory://" + name;
            SERVERS.put(url, this);
        }

        public Path path() {
            return Bucket.at(url).path();
        }

        /** The keys that end so, sorted. */
        public List<String> keys(String suffix) {
            return objects.keySet().stream()
                    .filter(key -> key.endsWith(suffix))
                    .sorted()
                    .toList();
        }

        private <T> T call(String method, String key, IoCallable<T> effect) throws IOException {
            requests.add(method + " " + key);
            return network.call(method, key, () -> {
                synchronized (this) {
                    return effect.call();
                }
            });
        }

        private byte[] download(byte[] object, int from, int to) {
            byte[] bytes = Arrays.copyOfRange(object, from, to);
            if (bytes.length > 0 && flips.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                bytes[bytes.length / 2] ^= 4;
            }
            return bytes;
        }

        @Override
        public void close() {
            SERVERS.remove(url);
        }
    }

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public void open(URI url) {
        server = requireNonNull(SERVERS.get(url.toString()));
    }

    private static String version(byte[] bytes) {
        return UUID.nameUUIDFromBytes(bytes).toString();
    }

    @Override
    public void put(String key, Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        server.call("put", key, () -> Optional.ofNullable(server.objects.put(key, bytes)));
    }

    @Override
    public Optional<String> putIf(String key, byte[] bytes, String version) throws IOException {
        return server.call("putIf", key, () -> {
            byte[] old = server.objects.get(key);
            if (server.enforcesConditions && !Objects.equals(version, old == null ? null : version(old))) {
                return Optional.empty();
            }
            server.objects.put(key, bytes);
            return Optional.of(version(bytes));
        });
    }

    @Override
    public Optional<Versioned> get(String key) throws IOException {
        return server.call(
                "get",
                key,
                () -> Optional.ofNullable(server.objects.get(key))
                        .map(bytes -> new Versioned(
                                ByteBuffer.wrap(server.download(bytes, 0, bytes.length)), version(bytes))));
    }

    @Override
    public void get(String key, long position, ByteBuffer target) throws IOException {
        target.put(server.call("range", key, () -> {
            byte[] bytes = server.objects.get(key);
            if (bytes == null) {
                throw new NoSuchFileException(key);
            }
            int from = (int) Math.min(position, bytes.length);
            int to = Math.min(bytes.length, from + target.remaining());
            server.rangeBytes.addAndGet(to - from);
            return server.download(bytes, from, to);
        }));
    }

    @Override
    public List<Entry> list(String prefix) throws IOException {
        return server.call(
                "list",
                prefix,
                () -> server.objects.entrySet().stream()
                        .filter(object -> object.getKey().startsWith(prefix))
                        .map(object -> new Entry(object.getKey(), object.getValue().length, version(object.getValue())))
                        .toList());
    }

    @Override
    public void delete(List<String> keys) throws IOException {
        server.call("delete", keys.get(0), () -> server.objects.keySet().removeAll(keys));
    }
}
