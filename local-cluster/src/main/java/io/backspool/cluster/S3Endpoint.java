package io.backspool.cluster;

import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An {@link S3Server} or an {@link S3Proxy}, and how to point AWS's clients at it and at nothing else. */
public interface S3Endpoint {
    String REGION = "us-east-1";

    /** Such as {@code http://127.0.0.1:41234}. */
    URI endpoint();

    /** The variables for a forked process that reads and writes. */
    default Map<String, String> environment() {
        return environment(S3Identity.WRITER);
    }

    default Map<String, String> environment(S3Identity identity) {
        return Map.of(
                "AWS_ACCESS_KEY_ID",
                identity.accessKey(),
                "AWS_SECRET_ACCESS_KEY",
                identity.secretKey(),
                "AWS_SESSION_TOKEN",
                "",
                "AWS_REGION",
                REGION,
                "AWS_ENDPOINT_URL",
                endpoint().toString(),
                "AWS_ENDPOINT_URL_S3",
                endpoint().toString(),
                "AWS_EC2_METADATA_DISABLED",
                "true",
                "NO_PROXY",
                Loopback.HOST);
    }

    /**
     * Sets the system properties that equal {@link #environment()}, until the result is closed. A provider reads the
     * endpoint at its first call, and the credentials at every call.
     */
    default Scope useInThisJvm() {
        return useInThisJvm(S3Identity.WRITER);
    }

    default Scope useInThisJvm(S3Identity identity) {
        Map<String, @Nullable String> before = new HashMap<>();
        Map.of(
                        "aws.accessKeyId",
                        identity.accessKey(),
                        "aws.secretAccessKey",
                        identity.secretKey(),
                        "aws.region",
                        REGION,
                        "aws.endpointUrl",
                        endpoint().toString(),
                        "aws.disableEc2Metadata",
                        "true",
                        "http.nonProxyHosts",
                        Loopback.HOST)
                .forEach((name, value) -> before.put(name, System.setProperty(name, value)));
        return () -> before.forEach((name, value) -> System.getProperties().compute(name, (key, current) -> value));
    }

    /** Puts the system properties back as they were. */
    interface Scope extends AutoCloseable {
        @Override
        void close();
    }
}
