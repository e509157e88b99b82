package io.backspool.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.hc.core5.http.HttpRequest;

/** The made-up credentials that an {@link S3Server} knows. S3Mock checks none of them. */
public enum S3Identity {
    /** Also creates buckets. SeaweedFS does that for it at any write, which would hide a wrong bucket. */
    ADMIN,
    WRITER,
    READER;

    public String accessKey() {
        return "BACKSPOOL" + name();
    }

    public String secretKey() {
        return "secret-of-the-" + name().toLowerCase(Locale.ROOT);
    }

    /** Signs a request that has no query, with Signature Version 4. */
    void sign(HttpRequest request) {
        String time = DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'").format(ZonedDateTime.now(ZoneOffset.UTC));
        request.setHeader("x-amz-date", time);
        request.setHeader("x-amz-content-sha256", "UNSIGNED-PAYLOAD");
        List<String> names = List.of("host", "x-amz-content-sha256", "x-amz-date");
        StringBuilder canonical = new StringBuilder(request.getMethod() + "\n" + request.getPath() + "\n\n");
        names.forEach(name ->
                canonical.append(name + ":" + request.getFirstHeader(name).getValue() + "\n"));
        canonical.append("\n" + String.join(";", names) + "\nUNSIGNED-PAYLOAD");
        List<String> scopeParts = List.of(time.substring(0, 8), S3Endpoint.REGION, "s3", "aws4_request");
        String scope = String.join("/", scopeParts);
        try {
            byte[] key = ("AWS4" + secretKey()).getBytes(UTF_8);
            for (String part : scopeParts) {
                key = hmac(key, part);
            }
            HexFormat hex = HexFormat.of();
            byte[] digest = MessageDigest.getInstance("SHA-256")
                    .digest(canonical.toString().getBytes(UTF_8));
            byte[] signature = hmac(key, String.join("\n", "AWS4-HMAC-SHA256", time, scope, hex.formatHex(digest)));
            request.setHeader(
                    "Authorization",
                    "AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s"
                            .formatted(accessKey(), scope, String.join(";", names), hex.formatHex(signature)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }

    private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        return mac.doFinal(text.getBytes(UTF_8));
    }
}
