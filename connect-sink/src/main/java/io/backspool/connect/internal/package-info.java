/** The sink's task, configuration and state table. Not an API. */
@NullMarked
package io.backspool.connect.internal;

import org.jspecify.annotations.NullMarked;
