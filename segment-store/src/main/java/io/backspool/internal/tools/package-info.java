/** Verify, repair, dump, checkpoint, import and drop. */
@NullMarked
package io.backspool.internal.tools;

import org.jspecify.annotations.NullMarked;
