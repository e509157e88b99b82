package io.backspool.s3.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.backspool.spi.RemoteStorage;
import io.backspool.spi.Settings;
import java.net.InetAddress;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3SettingsTest {
    @ParameterizedTest
    @CsvSource({
        "s3://bucket, ''",
        "s3://bucket/, ''",
        "s3://bucket/a/b, a/b/",
        "s3://bucket/a/, a/",
        "s3://bucket/a%20b, a b/"
    })
    void prefixEndsWithOneSlash(URI url, String prefix) {
        assertThat(S3Location.parse(url)).isEqualTo(new S3Location("bucket", prefix));
    }

    @ParameterizedTest
    @CsvSource({
        "s3:bucket, two slashes",
        "s3:///prefix, two slashes",
        "s3://user:hunter2@bucket/x, AWS_ACCESS_KEY_ID",
        "s3://user:hunter2/more@bucket/x, AWS_ACCESS_KEY_ID",
        "s3://127.0.0.1:9000/bucket, remote.s3.endpoint",
        "s3://bucket/x?password=hunter2, no query",
        "s3://b, at least three",
        "s3://bucket//, //",
        "s3://bucket/a//b, //",
        "s3://bucket/a/.., /../"
    })
    void wrongUrlIsRefusedWithAdviceAndNotEchoed(URI url, String advice) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new S3RemoteStorage().open(url))
                .withMessageContaining(advice)
                .withMessageNotContaining("hunter2")
                .withNoCause();
    }

    @ParameterizedTest
    @CsvSource({
        "remote.s3.endpoint, http://user:hunter2@127.0.0.1, no user or password",
        "remote.s3.endpoint, http://hunter2 x, must be a URL",
        "remote.s3.endpoint, 127.0.0.1:9000, must be a URL",
        "remote.s3.endpoint, http://127.0.0.1?hunter2, must be a URL",
        "remote.s3.region, eu west, eu-west-1",
        "remote.s3.path.style, yes, true or false",
        "remote.s3.sse, kms, aws:kms",
        "remote.s3.sse.kms.key.id, alias/archive, needs remote.s3.sse=aws:kms"
    })
    void wrongSettingIsRefusedWithAdviceAndNotEchoed(String name, String value, String advice) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new S3RemoteStorage().configure(new TestSettings(Map.of(name, value))))
                .withMessageContainingAll(name, advice)
                .withMessageNotContaining("hunter2")
                .withNoCause();
    }

    @Test
    void twoAddressesOfEachIpVersionAreTried() throws Exception {
        InetAddress four = InetAddress.getByAddress(new byte[4]);
        InetAddress six = InetAddress.getByAddress(new byte[16]);
        assertThat(S3Connection.FewAddresses.first(four, four, four, six, six, six))
                .containsExactly(four, four, six, six);
    }

    @Test
    void nothingBeforeTheFirstRequestNeedsTheSdk() throws Exception {
        URL[] withoutSdk = Stream.of(Settings.class, S3RemoteStorage.class, Opener.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader loader = new URLClassLoader(withoutSdk, null)) {
            Callable<?> opener = (Callable<?>)
                    loader.loadClass(Opener.class.getName()).getConstructor().newInstance();
            assertThat(opener.call()).isEqualTo("s3 has 5 settings");
        }
    }

    public static final class Opener implements Callable<String> {
        @Override
        public String call() throws Exception {
            try (RemoteStorage storage = new S3RemoteStorage()) {
                storage.configure(new TestSettings(Map.of(S3Settings.ENDPOINT, "http://127.0.0.1:1")));
                storage.open(URI.create("s3://bucket/prefix"));
                return storage.name() + " has " + storage.settingNames().size() + " settings";
            }
        }
    }
}
