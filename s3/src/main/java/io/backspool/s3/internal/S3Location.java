package io.backspool.s3.internal;

import java.net.URI;
import java.util.List;

/**
 * A parsed {@code s3://bucket/prefix}. A refusal never quotes the URL, which may hold a password.
 *
 * @param prefix empty, or ending with a slash
 */
record S3Location(String bucket, String prefix) {
    static S3Location parse(URI url) {
        String bucket = url.getRawAuthority();
        if (bucket == null) {
            throw new IllegalArgumentException("An S3 URL names a bucket after two slashes, as in s3://bucket/prefix.");
        }
        if (bucket.contains("@") || bucket.contains(":")) {
            throw new IllegalArgumentException("An S3 URL holds no credentials, host or port. Write s3://bucket/prefix,"
                    + " put credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and name a server in "
                    + S3Settings.ENDPOINT + " or AWS_ENDPOINT_URL.");
        }
        if (url.getRawQuery() != null || url.getRawFragment() != null) {
            throw new IllegalArgumentException(
                    "An S3 URL has no query or fragment. Write s3://bucket/prefix, and use the settings remote.s3.*.");
        }
        if (!bucket.matches("[A-Za-z0-9][A-Za-z0-9._-]{2,254}")) {
            throw new IllegalArgumentException(
                    "The bucket in an S3 URL has at least three letters, digits, dots and hyphens, and nothing else.");
        }
        String prefix = (url.getPath().endsWith("/") ? url.getPath() : url.getPath() + "/").substring(1);
        for (String part : List.of("//", "/./", "/../")) {
            if (("/" + prefix).contains(part)) {
                throw new IllegalArgumentException("The prefix in an S3 URL cannot have '" + part + "' in it.");
            }
        }
        return new S3Location(bucket, prefix);
    }

    String url(String key) {
        return "s3://" + bucket + "/" + prefix + key;
    }

    @Override
    public String toString() {
        return url("");
    }
}
