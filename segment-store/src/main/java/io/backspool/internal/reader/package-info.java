/** Reads one generation of a partition by offset, beside its writer and without a lock. */
@NullMarked
package io.backspool.internal.reader;

import org.jspecify.annotations.NullMarked;
