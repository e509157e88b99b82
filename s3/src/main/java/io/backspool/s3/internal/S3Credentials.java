package io.backspool.s3.internal;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFileSupplier;

/** AWS's chain of credentials, and what keeps them out of messages. */
final class S3Credentials implements AwsCredentialsProvider, AutoCloseable {
    private static final Pattern STS_STATUS = Pattern.compile("Service: Sts, Status Code: (\\d{3})");
    // Long enough to spare words, and short enough for any token or signature, however it is encoded.
    private static final Pattern TOKEN = Pattern.compile("[A-Za-z0-9+/=%_-]{24,}");
    private static final int MAX_QUOTE = 300;
    private static final String HIDDEN = "[hidden]";

    // This supplier reads the profile files again when they change, so rotated keys need no restart.
    private final DefaultCredentialsProvider chain = DefaultCredentialsProvider.builder()
            .profileFile(ProfileFileSupplier.defaultSupplier())
            .build();

    private volatile @Nullable AwsCredentials last;

    @Override
    @SuppressWarnings("UnusedException") // It may quote a token, or the output of a credential process.
    public AwsCredentials resolveCredentials() {
        try {
            AwsCredentials credentials = chain.resolveCredentials();
            last = credentials;
            return credentials;
        } catch (RuntimeException e) {
            Matcher sts = STS_STATUS.matcher(String.valueOf(e.getMessage()));
            if (sts.find()) {
                throw new S3Failure(
                        "STS answered " + sts.group(1) + " when asked for the role's credentials; check AWS_ROLE_ARN or"
                                + " the profile's role, and that role's trust policy",
                        1);
            }
            throw new S3Failure(
                    "no AWS credentials could be loaded; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or provide a"
                            + " profile, a web identity or an instance role",
                    1);
        }
    }

    /** Text from a server or a library as one short line, without the credentials or anything that looks like them. */
    String redact(@Nullable String text) {
        String safe = text == null ? "" : text;
        AwsCredentials credentials = last;
        if (credentials instanceof AwsSessionCredentials session) {
            safe = safe.replace(session.sessionToken(), HIDDEN);
        }
        if (credentials != null) {
            safe = safe.replace(credentials.secretAccessKey(), HIDDEN).replace(credentials.accessKeyId(), HIDDEN);
        }
        safe = TOKEN.matcher(safe)
                .replaceAll(HIDDEN)
                .replaceAll("[\\p{Cc}\\s]+", " ")
                .strip();
        return safe.length() > MAX_QUOTE ? safe.substring(0, MAX_QUOTE) + "..." : safe.replaceFirst("\\.$", "");
    }

    @Override
    public void close() {
        chain.close();
    }
}
