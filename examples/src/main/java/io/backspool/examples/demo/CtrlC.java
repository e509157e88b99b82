package io.backspool.examples.demo;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C or SIGTERM into an interrupt of the calling thread, and holds the JVM until that has cleaned up. */
final class CtrlC implements AutoCloseable {
    private final Thread owner = Thread.currentThread();
    private final CountDownLatch pressed = new CountDownLatch(1);
    private final CountDownLatch cleanedUp = new CountDownLatch(1);

    CtrlC() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::interruptOwner, "ctrl-c"));
    }

    boolean pressed() {
        return pressed.getCount() == 0;
    }

    void await() throws InterruptedException {
        pressed.await();
    }

    @Override
    public void close() {
        cleanedUp.countDown();
    }

    private void interruptOwner() {
        pressed.countDown();
        owner.interrupt();
        try {
            // If the time runs out, the forked JVMs still end with this one.
            if (!cleanedUp.await(15, TimeUnit.SECONDS)) {
                System.err.println("Gave up on removing the demo's temporary files.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
