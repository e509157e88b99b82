package io.backspool.text.internal.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.backspool.model.Damage;
import io.backspool.model.Finding;
import io.backspool.model.Verification;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Locale;

/** The result of a check, as one JSON object. */
public final class VerificationJson {
    private VerificationJson() {}

    /** The object's text. */
    public static String of(Verification result) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonGenerators.to(out).useDefaultPrettyPrinter()) {
            json.writeStartObject();
            json.writeBooleanField("ok", result.findings().isEmpty());
            json.writeNumberField("segments", result.segments());
            json.writeNumberField("records", result.records());
            json.writeNumberField("bytes", result.bytes());
            json.writeArrayFieldStart("findings");
            for (Finding finding : result.findings()) {
                write(finding, json);
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        return out.toString(UTF_8);
    }

    private static void write(Finding finding, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("kind", finding.kind().name().toLowerCase(Locale.ROOT));
        json.writeStringField("topic", finding.topic());
        json.writeNumberField("partition", finding.partition());
        json.writeNumberField("generation", finding.generation());
        json.writeStringField("file", finding.file().toString());
        json.writeStringField("message", finding.message());
        Damage damage = finding.damage().orElse(null);
        if (damage != null) {
            json.writeNumberField("position", damage.position());
            json.writeNumberField("first_offset", damage.firstOffset());
            json.writeNumberField("last_offset", damage.lastOffset());
        }
        json.writeEndObject();
    }
}
