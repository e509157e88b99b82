package io.backspool.s3.internal;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProvider;
import software.amazon.awssdk.regions.providers.InstanceProfileRegionProvider;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * The SDK's client, built from the settings and AWS's own variables.
 *
 * @param server the endpoint or the region, for messages
 */
record S3Connection(S3Client client, S3Credentials credentials, String server) implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 64;
    private static final String ENDPOINT_VARIABLES =
            "the endpoint in AWS_ENDPOINT_URL, AWS_ENDPOINT_URL_S3 or the profile";

    @SuppressWarnings("UnusedException") // The SDK's may quote a password in an endpoint, or a line of a profile.
    static S3Connection open(S3Location location, S3Settings settings, S3Timeouts timeouts) throws IOException {
        try {
            return build(settings, timeouts);
        } catch (S3Failure e) {
            throw new IOException("Cannot use " + location + ": " + e.getMessage());
        } catch (RuntimeException e) {
            throw new IOException("Cannot use " + location + ": the AWS SDK refused its configuration with "
                    + e.getClass().getSimpleName() + "; check the AWS_ variables and the files in ~/.aws.");
        }
    }

    private static S3Connection build(S3Settings settings, S3Timeouts timeouts) {
        URI endpoint = settings.endpoint() != null ? settings.endpoint() : ambientEndpoint();
        Region region = settings.region() != null ? Region.of(settings.region()) : ambientRegion(endpoint != null);
        S3Credentials credentials = new S3Credentials();
        S3Client client = S3Client.builder()
                .region(region)
                .endpointOverride(endpoint)
                .forcePathStyle(settings.pathStyle() != null ? settings.pathStyle() : endpoint != null)
                .credentialsProvider(credentials)
                .httpClientBuilder(Apache5HttpClient.builder()
                        .maxConnections(MAX_CONNECTIONS)
                        .dnsResolver(new FewAddresses())
                        .connectionTimeout(timeouts.connect())
                        .socketTimeout(timeouts.silence())
                        .connectionAcquisitionTimeout(timeouts.silence())
                        // Waiting for leave to send would add a round trip to each upload.
                        .expectContinueEnabled(false))
                // Other servers reject the newer checksums and chunked uploads. All know Content-MD5.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .addPlugin(LegacyMd5Plugin.create())
                .serviceConfiguration(service -> service.chunkedEncodingEnabled(false))
                // S3Retries also covers what the SDK would not retry, such as a spoiled upload.
                .overrideConfiguration(override -> override.retryStrategy(AwsRetryStrategy.doNotRetry()))
                .build();
        return new S3Connection(client, credentials, endpoint != null ? endpoint.toString() : "S3 in " + region);
    }

    /** Asks as the SDK itself would, because an endpoint from there also implies path style. */
    @SuppressWarnings("UnusedException") // It quotes the endpoint.
    private static @Nullable URI ambientEndpoint() {
        try {
            return AwsClientEndpointProvider.builder()
                    .serviceEndpointOverrideEnvironmentVariable("AWS_ENDPOINT_URL_S3")
                    .serviceEndpointOverrideSystemProperty("aws.endpointUrlS3")
                    .serviceProfileProperty("s3")
                    .resolveFromOverrides()
                    .map(URI::toString)
                    .map(S3Connection::checked)
                    .orElse(null);
        } catch (SdkClientException e) {
            throw new S3Failure(
                    String.valueOf(S3Settings.notAnEndpoint(ENDPOINT_VARIABLES).getMessage()), 1);
        }
    }

    @SuppressWarnings("UnusedException") // Only its words matter.
    private static URI checked(String endpoint) {
        try {
            return S3Settings.endpoint(endpoint, ENDPOINT_VARIABLES);
        } catch (IllegalArgumentException e) {
            throw new S3Failure(String.valueOf(e.getMessage()), 1);
        }
    }

    /** The SDK's chain, with the variable of AWS's command line. The instance's region says nothing of another server. */
    private static Region ambientRegion(boolean customEndpoint) {
        return region(new SystemSettingsRegionProvider())
                .or(() -> Optional.ofNullable(System.getenv("AWS_DEFAULT_REGION"))
                        .filter(name -> !name.isBlank())
                        .map(Region::of))
                .or(() -> region(new AwsProfileRegionProvider()))
                .or(() -> customEndpoint ? Optional.of(Region.US_EAST_1) : region(new InstanceProfileRegionProvider()))
                .orElseThrow(() -> new S3Failure("no region is set; set " + S3Settings.REGION + " or AWS_REGION.", 1));
    }

    private static Optional<Region> region(AwsRegionProvider provider) {
        try {
            return Optional.ofNullable(provider.getRegion());
        } catch (SdkClientException e) {
            return Optional.empty();
        }
    }

    /** S3's names have many addresses. Behind a firewall, waiting for each in turn would take a minute. */
    static final class FewAddresses extends SystemDefaultDnsResolver {
        private static final int PER_IP_VERSION = 2;

        @Override
        public InetAddress[] resolve(String host) throws UnknownHostException {
            return first(super.resolve(host));
        }

        static InetAddress[] first(InetAddress... addresses) {
            Map<Class<?>, Integer> seen = new HashMap<>();
            List<InetAddress> kept = new ArrayList<>();
            for (InetAddress address : addresses) {
                if (seen.merge(address.getClass(), 1, Integer::sum) <= PER_IP_VERSION) {
                    kept.add(address);
                }
            }
            return kept.toArray(InetAddress[]::new);
        }
    }

    @Override
    public void close() {
        client.close();
        credentials.close();
    }
}
