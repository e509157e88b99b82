/** A store's layout and each partition's log: its manifest, recovery, writer and reader. */
@NullMarked
package io.backspool.internal.log;

import org.jspecify.annotations.NullMarked;
