/** Turns a query into one run of records, across partitions, generations and stores. */
@NullMarked
package io.backspool.internal.replay;

import org.jspecify.annotations.NullMarked;
