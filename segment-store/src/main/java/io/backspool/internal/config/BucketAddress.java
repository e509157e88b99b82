package io.backspool.internal.config;

import static java.util.Objects.requireNonNullElse;

import io.backspool.internal.io.Closeables;
import io.backspool.model.BadInputException;
import io.backspool.spi.RemoteStorage;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A bucket's URL with its provider's settings: all that it takes to open it. Its {@code toString} is the URL.
 *
 * @param url in one spelling, so that equal places have equal URLs
 */
public record BucketAddress(String url, Map<String, String> settings) {
    private static final Pattern URL = Pattern.compile("\\s*[a-zA-Z][a-zA-Z0-9+.-]+:/.*", Pattern.DOTALL);

    /** Whether a user's text is meant as a URL, and not as a path. */
    public static boolean isUrl(String text) {
        return URL.matcher(text).matches();
    }

    /**
     * Validates a URL and its provider's settings, which are picked from among others. No server is asked.
     *
     * @throws BadInputException if either is wrong
     */
    public static BucketAddress parse(String text, Map<String, String> settings) {
        URI url = toUri(text.strip());
        String scheme = url.getScheme().toLowerCase(Locale.ROOT);
        ProviderCatalog<RemoteStorage> storages = InstalledProviders.INSTALLED.remoteStorages();
        if (!storages.has(scheme)) {
            throw new BadInputException("'" + url + "' has a scheme that no RemoteStorage serves. Found: "
                    + String.join(", ", storages.names()) + ". " + String.join(" ", storages.faults()));
        }
        Map<String, String> own = new TreeMap<>();
        storages.create(scheme).settingNames().stream()
                .filter(name -> settings.get(name) != null)
                .forEach(name -> own.put(name, settings.get(name)));
        String place = requireNonNullElse(url.getRawAuthority(), "") + url.getRawPath();
        BucketAddress address = new BucketAddress(scheme + "://" + place.replaceFirst("(?<=.)/+$", ""), own);
        try {
            address.open().close();
        } catch (IOException e) {
            throw new BadInputException(address + " cannot be opened: " + e.getMessage());
        }
        return address;
    }

    /** A text that may hold a secret is not repeated. */
    private static URI toUri(String text) {
        if (text.matches("(?s)[^/]*(//[^/]*|//?[^/]+:.*)@.*") || text.contains("?") || text.contains("#")) {
            throw new BadInputException("A bucket's URL takes no user, password, query or fragment. Give credentials in"
                    + " the provider's own way, and write @, ? and # in a name as %40, %3F and %23.");
        }
        if (!isUrl(text)) {
            throw new BadInputException(
                    "'" + text + "' is not a URL such as s3://bucket/prefix or file:///mnt/backup.");
        }
        try {
            return new URI(text);
        } catch (URISyntaxException e) {
            throw new BadInputException("'" + text + "' is not a valid URL: " + e.getReason()
                    + (text.contains(" ") ? ". Write a space as %20." : "."));
        }
    }

    /** A fresh provider, bound to the URL. The caller closes it. */
    public RemoteStorage open() throws IOException {
        URI uri = URI.create(url);
        RemoteStorage storage = InstalledProviders.INSTALLED.remoteStorages().create(uri.getScheme());
        try {
            storage.configure(new SettingValues(settings, (name, problem) -> {
                throw new IllegalArgumentException(problem);
            }));
            storage.open(uri);
            return storage;
        } catch (IllegalArgumentException e) {
            Closeables.closeAfter(e, storage);
            throw new BadInputException(url + " cannot be used: " + e.getMessage());
        } catch (IOException | RuntimeException e) {
            Closeables.closeAfter(e, storage);
            throw e;
        }
    }

    @Override
    public String toString() {
        return url;
    }
}
