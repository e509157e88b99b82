package io.backspool.connect.internal;

import io.backspool.internal.disk.Disk;
import io.backspool.internal.disk.DiskFile;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;

/** The real disk, with only so much room. A write takes what fits; then writes and creations fail. */
final class SmallDisk {
    private final AtomicLong room = new AtomicLong(Long.MAX_VALUE);

    void leave(long bytes) {
        room.set(bytes);
    }

    Disk disk() {
        return proxy(Disk.class, (self, method, args) -> {
            if (method.getName().startsWith("create")) {
                checkRoom();
            }
            Object result = call(Disk.local(), method, args);
            return result instanceof DiskFile file ? limited(file) : result;
        });
    }

    private DiskFile limited(DiskFile file) {
        return proxy(DiskFile.class, (self, method, args) -> {
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(self, method, args);
            }
            return method.getName().equals("write")
                    ? write(file, (ByteBuffer) args[0], (Long) args[1])
                    : call(file, method, args);
        });
    }

    private synchronized int write(DiskFile file, ByteBuffer source, long position) throws IOException {
        checkRoom();
        int fits = (int) Math.min(source.remaining(), room.get());
        int written = file.write(source.slice(source.position(), fits), position);
        source.position(source.position() + written);
        room.addAndGet(-written);
        return written;
    }

    private void checkRoom() throws IOException {
        if (room.get() <= 0) {
            throw new IOException("No space left on device");
        }
    }

    private static Object call(Object target, Method method, Object[] args) throws Throwable {
        try {
            return method.invoke(target, args);
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
