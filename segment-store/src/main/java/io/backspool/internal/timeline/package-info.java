/** Counts records over time, reading as little of the logs as exact counts allow. */
@NullMarked
package io.backspool.internal.timeline;

import org.jspecify.annotations.NullMarked;
