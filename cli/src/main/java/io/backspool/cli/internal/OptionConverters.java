package io.backspool.cli.internal;

import io.backspool.Bucket;
import io.backspool.internal.config.BucketAddress;
import io.backspool.internal.io.LocalPathCheck;
import io.backspool.model.BadInputException;
import io.backspool.model.Isolation;
import io.backspool.model.Order;
import io.backspool.text.internal.json.ByteEncoding;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads options' values, with errors in a user's words where picocli's would name Java's types. */
final class OptionConverters {
    private OptionConverters() {}

    /** Has a command and its subcommands read their values so. A value that starts with @ is not a file's name. */
    static CommandLine register(CommandLine command) {
        return command.registerConverter(Integer.class, OptionConverters::toInt)
                .registerConverter(int.class, OptionConverters::toInt)
                .registerConverter(Long.class, OptionConverters::toLong)
                .registerConverter(ZoneId.class, OptionConverters::toZone)
                .registerConverter(Pattern.class, OptionConverters::toPattern)
                .registerConverter(Double.class, OptionConverters::toDouble)
                .registerConverter(Isolation.class, OptionConverters.oneOf(Isolation.class))
                .registerConverter(Path.class, OptionConverters::toPath)
                .registerConverter(Order.class, OptionConverters.oneOf(Order.class))
                .registerConverter(
                        RestoreOptions.Partitioning.class, OptionConverters.oneOf(RestoreOptions.Partitioning.class))
                .registerConverter(
                        RestoreOptions.Timestamps.class, OptionConverters.oneOf(RestoreOptions.Timestamps.class))
                .registerConverter(ByteEncoding.class, OptionConverters.oneOf(ByteEncoding.class))
                .registerConverter(CompletionCommand.Shell.class, OptionConverters.oneOf(CompletionCommand.Shell.class))
                .setExpandAtFiles(false);
    }

    /** Puts the option's name before a refusal of its value. */
    static <T> T named(String option, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (BadInputException e) {
            throw new BadInputException(option + ": " + e.getMessage());
        }
    }

    static int toInt(String text) {
        long number = toLong(text);
        if (number != (int) number) {
            throw new TypeConversionException("'" + text + "' is out of range.");
        }
        return (int) number;
    }

    static long toLong(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw new TypeConversionException(
                    "'" + text + (text.matches("-?\\d+") ? "' is out of range." : "' is not a whole number."));
        }
    }

    static double toDouble(String text) {
        if (!text.matches("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?x?")) {
            throw new TypeConversionException("'" + text + "' is not a number such as 10 or 0.5.");
        }
        return Double.parseDouble(text.replace("x", ""));
    }

    static ZoneId toZone(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new TypeConversionException("'" + text
                    + "' is not a time zone. Give a name such as Europe/Berlin, or an offset such as +01:00.");
        }
    }

    static Pattern toPattern(String text) {
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new TypeConversionException(
                    "'" + text + "' is not a regular expression: " + e.getDescription() + ".");
        }
    }

    /** An empty path is usually an unset shell variable, and would mean the working directory. */
    static Path toPath(String text) {
        if (text.isEmpty()) {
            throw new TypeConversionException("the path is empty.");
        }
        try {
            return LocalPathCheck.parse(text);
        } catch (BadInputException e) {
            throw new TypeConversionException(e.getMessage());
        }
    }

    /** For a store that is only read, which may be a bucket. */
    static final class StoreOrBucket implements ITypeConverter<Path> {
        @Override
        public Path convert(String text) {
            try {
                return BucketAddress.isUrl(text) ? Bucket.at(text).path() : toPath(text);
            } catch (BadInputException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }

    static <E extends Enum<E>> ITypeConverter<E> oneOf(Class<E> type) {
        List<E> choices = List.of(type.getEnumConstants());
        return text -> choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new TypeConversionException("'" + text + "' is not one of: "
                        + choices.stream()
                                .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                                .collect(Collectors.joining(", "))
                        + "."));
    }
}
