package io.backspool.cli.internal;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps the passwords and queries of URLs on the command line out of error messages, which often quote an argument. */
final class UrlSecrets {
    private static final Pattern PASSWORD = Pattern.compile(":/+([^:/]*:.*)@", Pattern.DOTALL);
    private static final Pattern QUERY = Pattern.compile("://[^?]*\\?(.*=.*)", Pattern.DOTALL);

    private UrlSecrets() {}

    static String hide(String message, List<String> args) {
        String shown = message;
        for (String arg : args) {
            Matcher password = PASSWORD.matcher(arg);
            if (password.find()) {
                shown = shown.replace(password.group(1) + "@", "***@");
            }
            Matcher query = QUERY.matcher(arg);
            if (query.find()) {
                shown = shown.replace("?" + query.group(1), "?***");
            }
        }
        return shown;
    }
}
