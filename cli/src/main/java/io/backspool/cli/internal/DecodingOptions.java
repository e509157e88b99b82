package io.backspool.cli.internal;

import io.backspool.model.BadInputException;
import io.backspool.search.DataFormat;
import io.backspool.search.Decoder;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how keys and values are decoded. */
final class DecodingOptions {
    @Option(
            names = "--key-format",
            paramLabel = "FORMAT",
            description =
                    "What keys are: auto (default), raw, text, json, short, int, long, float, double, avro:FILE or"
                            + " protobuf:FILE[#MESSAGE].")
    private @Nullable String keyFormat;

    @Option(names = "--value-format", paramLabel = "FORMAT", description = "What values are, likewise.")
    private @Nullable String valueFormat;

    @Option(
            names = "--schema-registry",
            paramLabel = "URL",
            description = "A live registry to ask for schemas. By default they come from the archived _schemas topic.")
    private @Nullable String registry;

    @Option(
            names = "--schema-registry-config",
            paramLabel = "FILE",
            description = "Properties for the registry: basic.auth.user.info, bearer.auth.token, ssl.* and time-outs.")
    private @Nullable Path registryConfig;

    boolean isGiven() {
        return keyFormat != null || valueFormat != null || registry != null || registryConfig != null;
    }

    /** Reads the files that the options name, and gives what applies them to a decoder. */
    UnaryOperator<Decoder> compile() {
        if (registryConfig != null && registry == null) {
            throw new BadInputException("--schema-registry-config needs --schema-registry.");
        }
        Optional<DataFormat> keys = format("--key-format", keyFormat);
        Optional<DataFormat> values = format("--value-format", valueFormat);
        URI url = registry == null ? null : url(registry);
        Map<String, String> settings =
                registryConfig == null ? Map.of() : PropertiesFile.read("--schema-registry-config", registryConfig);
        return plain -> {
            Decoder decoder = url == null ? plain : plain.schemaRegistry(url, settings);
            decoder = keys.map(decoder::keyFormat).orElse(decoder);
            return values.map(decoder::valueFormat).orElse(decoder);
        };
    }

    /** The options again, for another command. The URL's credentials are left out. */
    List<String> words() {
        List<String> words = new ArrayList<>();
        Optional.ofNullable(keyFormat).ifPresent(format -> words.add("--key-format=" + format));
        Optional.ofNullable(valueFormat).ifPresent(format -> words.add("--value-format=" + format));
        Optional.ofNullable(registry)
                .ifPresent(url -> words.add("--schema-registry=" + url.replaceFirst("//[^/]*@", "//")));
        Optional.ofNullable(registryConfig)
                .ifPresent(file -> words.add("--schema-registry-config=" + file.toAbsolutePath()));
        return words;
    }

    private static Optional<DataFormat> format(String option, @Nullable String name) {
        return Optional.ofNullable(name).map(given -> OptionConverters.named(option, () -> DataFormat.parse(given)));
    }

    private static URI url(String text) {
        try {
            return new URI(text);
        } catch (URISyntaxException e) {
            // The text may hold a password.
            throw new BadInputException("--schema-registry is not a valid URL: " + e.getReason() + " at character "
                    + (e.getIndex() + 1) + ".");
        }
    }
}
