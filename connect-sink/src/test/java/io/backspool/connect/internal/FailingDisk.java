package io.backspool.connect.internal;

import io.backspool.internal.disk.Disk;
import io.backspool.internal.disk.DiskFile;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** The real disk without its fsyncs. From a chosen step on it refuses every change, which leaves what a kill would. */
final class FailingDisk {
    private static final Set<String> CHANGES =
            Set.of("create", "createDirectory", "rename", "delete", "write", "truncate", "sync", "syncDirectory");

    private final AtomicLong changesLeft = new AtomicLong(Long.MAX_VALUE);

    void failAfter(long changes) {
        changesLeft.set(changes);
    }

    boolean hasFailed() {
        return changesLeft.get() < 0;
    }

    Disk disk() {
        return wrap(Disk.class, Disk.local());
    }

    private <T> T wrap(Class<T> type, T real) {
        InvocationHandler handler = (self, method, args) -> {
            if (method.isDefault() && type == DiskFile.class) {
                return InvocationHandler.invokeDefault(self, method, args);
            }
            if (CHANGES.contains(method.getName()) && changesLeft.decrementAndGet() < 0) {
                throw new IOException("The disk has failed");
            }
            try {
                Object result = method.getName().startsWith("sync") ? null : method.invoke(real, args);
                return result instanceof DiskFile file ? wrap(DiskFile.class, file) : result;
            } catch (InvocationTargetException e) {
                throw Objects.requireNonNull(e.getCause());
            }
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
