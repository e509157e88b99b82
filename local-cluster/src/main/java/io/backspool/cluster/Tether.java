package io.backspool.cluster;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * The main class of every forked JVM: runs another main class until standard input closes. The parent holds the other
 * end of that pipe, and the kernel closes it however the parent dies.
 *
 * <p>This class file is copied alone to the child's class path, so it may use nothing but the JDK.
 */
final class Tether {
    private Tether() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        Thread watcher = new Thread(Tether::haltWithParent, "tether");
        watcher.setDaemon(true);
        watcher.start();
        Object rest = Arrays.copyOfRange(args, 1, args.length);
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, rest);
    }

    private static void haltWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("Lost the pipe from the parent process: " + e);
        }
        Runtime.getRuntime().halt(1);
    }
}
