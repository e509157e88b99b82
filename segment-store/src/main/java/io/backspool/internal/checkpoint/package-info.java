/** Copies a live store, with hard links where a file no longer changes. */
@NullMarked
package io.backspool.internal.checkpoint;

import org.jspecify.annotations.NullMarked;
