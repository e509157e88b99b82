/** One log file with its indexes: writing, scanning and checking it. */
@NullMarked
package io.backspool.internal.segment;

import org.jspecify.annotations.NullMarked;
