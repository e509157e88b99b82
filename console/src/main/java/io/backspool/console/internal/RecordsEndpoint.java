package io.backspool.console.internal;

import io.backspool.Archive;
import io.backspool.Query;
import io.backspool.Replay;
import io.backspool.model.BadInputException;
import io.backspool.model.DamageException;
import io.backspool.model.PartitionSummary;
import io.backspool.text.internal.RecordPrinter;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code GET /records}: what {@code replay} prints, with lines on its progress if they are asked for. */
final class RecordsEndpoint implements Queries.Endpoint {
    private static final Set<String> OWN =
            Set.of("events", "resume", "after", "max-record-bytes", "download", "allow-incomplete");
    private static final Map<String, String> MEDIA_TYPES = Map.of(
            "jsonl", Exchange.JSON_LINES,
            "csv", "text/csv; charset=utf-8",
            "parquet", "application/vnd.apache.parquet");

    private final Archive archive;
    private final Commands commands;
    private final KnownDamage damage;

    RecordsEndpoint(Archive archive, Commands commands, KnownDamage damage) {
        this.archive = archive;
        this.commands = commands;
        this.damage = damage;
    }

    @Override
    public void answer(Exchange exchange) throws IOException {
        Parameters given = exchange.parameters(Parameters.RECORDS, OWN);
        Commands.Selection selection = commands.replay(given.options());
        boolean sendsEvents = sendsEvents(given, selection);
        if (!sendsEvents && !exchange.canShowACut()) {
            throw new BadInputException("This needs HTTP/1.1 or events=true, or an answer that is cut short would look"
                    + " whole. Behind nginx, set proxy_http_version 1.1.");
        }
        boolean allowsIncomplete = given.flag("allow-incomplete");
        boolean isDownload = given.flag("download");
        long maxBytes = maxBytes(given);
        Query query = positioned(selection.query(), given);
        try (Replay replay = archive.replay(query)) {
            // Listed after the replay's end is fixed, so that it has every generation that the replay can meet.
            List<PartitionSummary> partitions = archive.partitions(query);
            OutputStream out = exchange.stream(
                    MEDIA_TYPES.getOrDefault(selection.extension(), "text/plain; charset=utf-8"),
                    isDownload ? "backspool." + selection.extension() : null);
            ScanProgress progress = sendsEvents ? new ScanProgress(exchange, query, partitions) : null;
            try (RecordPrinter printer = selection.printer(out, partitions, isDownload)) {
                RecordStream stream = new RecordStream(exchange, replay, selection, printer, progress, maxBytes);
                stream.run();
                if (sendsEvents) {
                    stream.sendEnd(given.value("resume") != null);
                } else if (!allowsIncomplete) {
                    stream.failUnlessComplete();
                }
                printer.finish();
            } catch (DamageException e) {
                damage.add(List.of(e.damage()));
                throw e;
            } finally {
                damage.add(replay.damage());
            }
        }
    }

    private static boolean sendsEvents(Parameters given, Commands.Selection selection) {
        if (!given.flag("events")) {
            if (given.value("resume") != null || given.value("max-record-bytes") != null) {
                throw new BadInputException(
                        "resume and max-record-bytes need events=true, for the lines that answer them.");
            }
            return false;
        }
        if (!selection.extension().equals("jsonl") || given.value("select") != null) {
            throw new BadInputException(
                    "events go only with whole records as JSON Lines, from which they can be told.");
        }
        return true;
    }

    private static long maxBytes(Parameters given) {
        String text = given.value("max-record-bytes");
        if (text != null && !text.matches("\\d{1,18}")) {
            throw new BadInputException("max-record-bytes: '" + text + "' is not a whole number.");
        }
        return text == null ? Long.MAX_VALUE : Long.parseLong(text);
    }

    private static Query positioned(Query query, Parameters given) {
        String token = given.value("resume");
        String after = given.value("after");
        Query resumed = token == null ? query : query.resume(token);
        return after == null ? resumed : RecordPosition.parse(after).rest(resumed, given.flag("last-per-key"));
    }
}
