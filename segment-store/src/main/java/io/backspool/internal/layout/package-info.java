/** What makes a directory a store, and where its partitions and their generations lie. */
@NullMarked
package io.backspool.internal.layout;

import org.jspecify.annotations.NullMarked;
