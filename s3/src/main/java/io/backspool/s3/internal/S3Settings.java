package io.backspool.s3.internal;

import io.backspool.spi.Settings;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The settings {@code remote.s3.*}, each null if it is not set. A refusal never quotes a value. */
record S3Settings(
        @Nullable URI endpoint,
        @Nullable String region,
        @Nullable Boolean pathStyle,
        @Nullable String encryption,
        @Nullable String kmsKeyId) {
    static final String ENDPOINT = "remote.s3.endpoint";
    static final String REGION = "remote.s3.region";
    static final String PATH_STYLE = "remote.s3.path.style";
    static final String SSE = "remote.s3.sse";
    static final String KMS_KEY_ID = "remote.s3.sse.kms.key.id";
    static final Set<String> NAMES = Set.of(ENDPOINT, REGION, PATH_STYLE, SSE, KMS_KEY_ID);
    static final String REGION_PATTERN = "[A-Za-z0-9][A-Za-z0-9-]{0,62}";

    static S3Settings parse(Settings settings) {
        String endpoint = matching(settings, ENDPOINT, "(?s).*", "a URL");
        String region = matching(settings, REGION, REGION_PATTERN, "a region, such as eu-west-1");
        String pathStyle = matching(settings, PATH_STYLE, "(?i)true|false", "true or false");
        String encryption = matching(settings, SSE, "AES256|aws:kms", "AES256 or aws:kms");
        String kmsKeyId = matching(settings, KMS_KEY_ID, "\\p{Graph}+", "a key's ID, ARN or alias");
        if (kmsKeyId != null && !"aws:kms".equals(encryption)) {
            throw new IllegalArgumentException(KMS_KEY_ID + " needs " + SSE + "=aws:kms.");
        }
        return new S3Settings(
                endpoint == null ? null : endpoint(endpoint, ENDPOINT),
                region,
                pathStyle == null ? null : Boolean.valueOf(pathStyle),
                encryption,
                kmsKeyId);
    }

    private static @Nullable String matching(Settings settings, String name, String pattern, String rule) {
        String value = settings.get(name).orElse("");
        if (!value.isEmpty() && !value.matches(pattern)) {
            throw new IllegalArgumentException(name + " must be " + rule + ".");
        }
        return value.isEmpty() ? null : value;
    }

    /** Checks an endpoint, whichever setting or variable is its source. */
    @SuppressWarnings("UnusedException") // Its message quotes the text.
    static URI endpoint(String text, String source) {
        if (text.contains("@")) {
            throw new IllegalArgumentException(source + " must hold no user or password. Put credentials in"
                    + " AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.");
        }
        URI endpoint;
        try {
            endpoint = new URI(text);
        } catch (URISyntaxException e) {
            throw notAnEndpoint(source);
        }
        if (!text.toLowerCase(Locale.ROOT).matches("https?://[^?#]*")
                || endpoint.getHost() == null
                || endpoint.getPort() > 0xffff) {
            throw notAnEndpoint(source);
        }
        return endpoint;
    }

    static IllegalArgumentException notAnEndpoint(String source) {
        return new IllegalArgumentException(source + " must be a URL such as https://s3.example.com:9000.");
    }
}
