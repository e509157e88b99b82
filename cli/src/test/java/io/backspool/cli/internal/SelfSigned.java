package io.backspool.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A certificate for 127.0.0.1 and its key, as PEM, for the tests of {@code serve}. */
record SelfSigned(String certificate, String key) {
    static SelfSigned create(Path dir) throws IOException, InterruptedException, GeneralSecurityException {
        Path file = dir.resolve("keys.p12");
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", file.toString()));
        keytool.addAll(
                List.of("-genkeypair -storepass changeit -alias a -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1"
                        .split(" ")));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        char[] secret = "changeit".toCharArray();
        KeyStore keys = KeyStore.getInstance(file.toFile(), secret);
        return new SelfSigned(
                pem("CERTIFICATE", keys.getCertificate("a").getEncoded()),
                pem("PRIVATE KEY", keys.getKey("a", secret).getEncoded()));
    }

    /** Writes both to one file. */
    Path writeTo(Path file) throws IOException {
        return Files.writeString(file, certificate + key);
    }

    private static String pem(String label, byte[] der) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }
}
