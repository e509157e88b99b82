/** One segment: a log and its indexes. It knows nothing of the manifest, or of the segments beside it. */
@NullMarked
package io.backspool.internal.segment;

import org.jspecify.annotations.NullMarked;
