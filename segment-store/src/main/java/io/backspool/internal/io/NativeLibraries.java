package io.backspool.internal.io;

import com.github.luben.zstd.util.Native;
import io.backspool.model.BackspoolException;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/** Loads the native libraries of zstd and snappy, to explain a failure. Their own messages blame the platform. */
public final class NativeLibraries {
    private NativeLibraries() {}

    /**
     * Loads what a codec needs, by its name in {@code compression.type}. lz4 needs nothing: it falls back to Java.
     *
     * @throws BackspoolException that names the directory, and the property that moves it
     */
    public static void load(String codec) {
        try {
            if (codec.equals("zstd")) {
                Native.load();
            } else if (codec.equals("snappy")) {
                Snappy.maxCompressedLength(0);
            }
        } catch (LinkageError | SnappyError e) {
            throw cannotLoad(codec, e);
        }
    }

    private static BackspoolException cannotLoad(String codec, Throwable error) {
        String own = codec.equals("zstd") ? "ZstdTempFolder" : "org.xerial.snappy.tempdir";
        String property = System.getProperty(own) == null ? "java.io.tmpdir" : own;
        return new BackspoolException(
                "Cannot load the native library of " + codec + ". It is unpacked into " + System.getProperty(property)
                        + ", which must be a writable directory that is not mounted noexec. Name another with -D"
                        + property + "=DIR, in JAVA_OPTS for the command line or in KAFKA_OPTS for a worker."
                        + " The system said: "
                        + error.toString().lines().findFirst().orElse(""),
                error);
    }
}
