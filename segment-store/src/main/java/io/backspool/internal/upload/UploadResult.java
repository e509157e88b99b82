package io.backspool.internal.upload;

import java.util.List;
import java.util.Optional;

/**
 * What one upload of a partition found and did.
 *
 * @param generation the store's newest generation at its start, with {@code endOffset} the offset after its last record
 * @param safeBelow the bucket has that generation's records below this offset
 * @param finished false if it ran out of time, and should go on soon
 * @param asked whether it read the catalog
 * @param records how many the bucket has gained, with {@code bytes} the size of the logs that were sent for them
 * @param warnings what could not be uploaded, and why
 * @param setAside for each generation that disagrees with the bucket, the message that says so
 */
public record UploadResult(
        int generation,
        long endOffset,
        long safeBelow,
        boolean finished,
        boolean asked,
        long records,
        long bytes,
        List<String> warnings,
        List<String> setAside,
        Optional<JoinPoint> joinPoint) {}
