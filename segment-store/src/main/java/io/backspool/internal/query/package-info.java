/** Plans and runs queries: cursors, sorting and timelines. */
@NullMarked
package io.backspool.internal.query;

import org.jspecify.annotations.NullMarked;
