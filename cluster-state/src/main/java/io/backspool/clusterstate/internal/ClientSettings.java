package io.backspool.clusterstate.internal;

import io.backspool.model.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The settings of Kafka's clients. They hold secrets, and Kafka's messages can quote them, so every failure of a client
 * is put into words here and none is passed on as a cause.
 */
public final class ClientSettings {
    private static final Pattern SECRET_NAME =
            Pattern.compile("password|secret|token$|credential|jaas|\\.key$|user\\.info", Pattern.CASE_INSENSITIVE);
    private static final Pattern SETTING_NAME = Pattern.compile("([\\w.]++)\\s*[=:]");
    private static final Pattern JAAS_VALUE =
            Pattern.compile("=\\s*(?:\"((?:[^\"\\\\]|\\\\.)+)\"|'([^']+)'|([^\\s;]+))");

    /** Reading leaves no trace in the cluster. */
    private static final Map<String, String> FIXED =
            Map.of("allow.auto.create.topics", "false", "enable.auto.commit", "false");

    private static final Pattern ALLOW_LIST =
            Pattern.compile("system property '(org\\.apache\\.kafka\\.sasl\\.oauthbearer\\.allowed\\.\\w+)'");

    private final Map<String, String> given = new TreeMap<>();
    private final String bootstrapServers;
    private final String configName;
    private final Purpose purpose;

    /**
     * What the clients are for.
     *
     * @param permissions a sentence that names the ACLs which it needs
     */
    public record Purpose(String clientId, String permissions) {}

    /** Settings whose place, such as a flag or a prefix, messages call {@code configName}. */
    public ClientSettings(String bootstrapServers, Map<String, String> config, String configName, Purpose purpose) {
        this.bootstrapServers = bootstrapServers;
        this.configName = configName;
        this.purpose = purpose;
        given.putAll(config);
        given.keySet().removeAll(Set.of("transactional.id", "group.id", "group.instance.id"));
    }

    /** What messages call the place of these settings. */
    public String name() {
        return configName;
    }

    /** The addresses that the user gave. */
    public String bootstrapServers() {
        return bootstrapServers;
    }

    /** Whether the producer compresses, so that a record's size on the broker is not known. */
    public boolean compresses() {
        return !compression().equals("none");
    }

    /** The producer's codec. */
    public String compression() {
        return given.getOrDefault("compression.type", "none").strip();
    }

    /** Whether the user gave a setting. */
    public boolean has(String name) {
        return given.containsKey(name);
    }

    /** A numeric setting, if the user gave it. */
    public OptionalLong number(String name) {
        if (!has(name)) {
            return OptionalLong.empty();
        }
        try {
            long value = (Long) ConfigDef.parseType(name, given.get(name), ConfigDef.Type.LONG);
            ConfigDef.Range.atLeast(0).ensureValid(name, value);
            return OptionalLong.of(value);
        } catch (ConfigException e) {
            throw cannotStart(e);
        }
    }

    private BadInputException cannotStart(RuntimeException cause) {
        return new BadInputException("Kafka's client cannot start: " + explain(cause));
    }

    /** Makes a client from its defaults, the user's settings over them, and its fixed ones over both. */
    public <T> T client(Map<String, ?> defaults, Map<String, ?> fixed, Function<Map<String, Object>, T> constructor) {
        Map<String, Object> all = new HashMap<>(defaults);
        all.put("client.id", purpose.clientId());
        all.put("enable.metrics.push", "false");
        all.putAll(given);
        all.putAll(FIXED);
        all.put("bootstrap.servers", bootstrapServers);
        all.putAll(fixed);
        try {
            return constructor.apply(all);
        } catch (RuntimeException e) {
            throw cannotStart(e);
        }
    }

    /** A consumer with no group. It leaves out the user's interceptors, which are the producer's. */
    public KafkaConsumer<byte[], byte[]> consumer(Map<String, ?> fixed) {
        return client(Map.of("fetch.max.wait.ms", "50"), fixed, all -> {
            all.remove("interceptor.classes");
            return new KafkaConsumer<>(all, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        });
    }

    /** A failure's cause in a sentence or two, with no secret in it. */
    public String explain(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !speaksForItself(cause)) {
            cause = cause.getCause();
        }
        if (Stream.of(cause.getStackTrace())
                .anyMatch(frame -> frame.getClassName().contains(".security.Jaas"))) {
            // The parser's message would quote whichever word it stumbled on.
            return "sasl.jaas.config is missing or malformed. It takes a login module, `required`, options such as"
                    + " username=\"...\" in double quotes, and a semicolon, all on one line.";
        }
        String message =
                cause.getMessage() == null || cause instanceof IOException ? cause.toString() : cause.getMessage();
        String sentence = hideSecrets(message.strip()).replaceFirst("\\.?$", ".");
        Matcher allowList = ALLOW_LIST.matcher(message);
        if (allowList.find()) {
            return sentence + " Run with JAVA_OPTS=-D" + allowList.group(1) + "=VALUE, with that value.";
        }
        if (cause instanceof AuthenticationException) {
            return sentence + " Check the credentials and security settings in " + configName + ".";
        }
        return cause instanceof AuthorizationException ? sentence + " " + purpose.permissions() : sentence;
    }

    private static boolean speaksForItself(Throwable failure) {
        return failure instanceof AuthenticationException || failure instanceof ConfigException;
    }

    private static boolean holdsSecretSetting(String value) {
        return SETTING_NAME
                .matcher(value)
                .results()
                .anyMatch(name -> SECRET_NAME.matcher(name.group(1)).find());
    }

    private String hideSecrets(String message) {
        List<String> secrets = new ArrayList<>();
        given.forEach((name, value) -> {
            // Where lines have run together, a secret is part of another setting's value.
            if (!value.isBlank() && (SECRET_NAME.matcher(name).find() || holdsSecretSetting(value))) {
                secrets.add(value.strip());
                JAAS_VALUE
                        .matcher(value)
                        .results()
                        .forEach(option -> IntStream.rangeClosed(1, option.groupCount())
                                .mapToObj(option::group)
                                .filter(Objects::nonNull)
                                .forEach(secrets::add));
            }
        });
        secrets.sort(Comparator.comparingInt(String::length).reversed());
        String hidden = message;
        for (String secret : secrets) {
            hidden = hidden.replaceAll("(?<!\\p{Alnum})" + Pattern.quote(secret) + "(?!\\p{Alnum})", "[hidden]");
        }
        return hidden;
    }
}
