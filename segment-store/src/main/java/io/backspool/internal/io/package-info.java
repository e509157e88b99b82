/** The seam to the file system, and background I/O. */
@NullMarked
package io.backspool.internal.io;

import org.jspecify.annotations.NullMarked;
