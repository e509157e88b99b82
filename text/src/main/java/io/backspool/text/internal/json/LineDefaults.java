package io.backspool.text.internal.json;

import io.backspool.text.internal.time.TimeParser;
import org.jspecify.annotations.Nullable;

/**
 * What the command line supplies for lines that leave it out.
 *
 * @param topic the topic, if one was given
 * @param partition the partition, if one was given
 * @param times reads times that are given as text
 */
public record LineDefaults(@Nullable String topic, @Nullable Integer partition, TimeParser times) {}
