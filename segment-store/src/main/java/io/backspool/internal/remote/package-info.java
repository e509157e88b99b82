/** A bucket: its layout, each partition's catalog, and reading its logs in few, large and parallel requests. */
@NullMarked
package io.backspool.internal.remote;

import org.jspecify.annotations.NullMarked;
