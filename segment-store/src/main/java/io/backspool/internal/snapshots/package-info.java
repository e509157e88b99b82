/** Writes and reads the reserved topic of snapshots as opaque records, for the module that knows their format. */
@NullMarked
package io.backspool.internal.snapshots;

import org.jspecify.annotations.NullMarked;
