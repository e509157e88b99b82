package io.backspool.gateway.internal.net;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Where the gateway listens, and whom it lets in.
 *
 * @param address its port may be 0, for any that is free
 * @param advertised what clients are told to connect to; it is never resolved, and its port 0 means the one that is bound
 * @param insecure allows an address other than loopback without both TLS and a login
 */
public record ListenerSettings(
        InetSocketAddress address,
        Optional<InetSocketAddress> advertised,
        Optional<TlsFiles> tls,
        Optional<Login> login,
        boolean insecure) {

    /** Two PEM files, which may be the same one: the certificate with its chain after it, and the private key. */
    public record TlsFiles(Path certificate, Path key) {}

    /** The one account of SASL/PLAIN. */
    public record Login(String user, String password) {
        @Override
        public String toString() {
            return "Login[user=" + user + "]";
        }
    }

    /** Plain text with no login, on a free port of 127.0.0.1. */
    public static ListenerSettings loopback() {
        return new ListenerSettings(
                new InetSocketAddress("127.0.0.1", 0), Optional.empty(), Optional.empty(), Optional.empty(), false);
    }
}
