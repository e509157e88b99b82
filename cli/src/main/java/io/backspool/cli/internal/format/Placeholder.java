package io.backspool.cli.internal.format;

import io.backspool.model.BadInputException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a letter after {@code %} stands for. */
enum Placeholder implements FormatString.Part {
    TOPIC('t', "topic"),
    PARTITION('p', "partition"),
    OFFSET('o', "offset"),
    TIMESTAMP('T', "timestamp"),
    KEY('k', "key"),
    PAYLOAD('s', "payload"),
    HEADERS('h', "headers"),
    KEY_LENGTH('K', "key length"),
    PAYLOAD_LENGTH('S', "payload length"),
    BINARY_PAYLOAD_LENGTH('R', "payload length in four bytes");

    private final char letter;
    private final String meaning;

    Placeholder(char letter, String meaning) {
        this.letter = letter;
        this.meaning = meaning;
    }

    static Placeholder of(String token) {
        return Stream.of(values())
                .filter(placeholder -> token.equals("%" + placeholder.letter))
                .findFirst()
                .orElseThrow(() -> new BadInputException("'" + token + "' is not a placeholder. Use "
                        + Stream.of(values())
                                .map(placeholder -> "%" + placeholder.letter + " (" + placeholder.meaning + ")")
                                .collect(Collectors.joining(", "))
                        + ", or %% for a percent sign."));
    }
}
