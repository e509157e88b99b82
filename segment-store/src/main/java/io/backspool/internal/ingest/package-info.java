/** What the Connect sink needs of a store, and the only internal package that it may import. */
@NullMarked
package io.backspool.internal.ingest;

import org.jspecify.annotations.NullMarked;
