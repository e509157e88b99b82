/** Owns partitions: locks them, appends to them, and makes what was appended durable. */
@NullMarked
package io.backspool.internal.writer;

import org.jspecify.annotations.NullMarked;
