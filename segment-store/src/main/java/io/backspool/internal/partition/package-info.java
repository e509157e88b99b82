/** A partition: its manifest, its writer and recovery, and reading it by offset. */
@NullMarked
package io.backspool.internal.partition;

import org.jspecify.annotations.NullMarked;
