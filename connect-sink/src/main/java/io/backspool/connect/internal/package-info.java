/** The sink's task, configuration and checks of the source. Not an API. */
@NullMarked
package io.backspool.connect.internal;

import org.jspecify.annotations.NullMarked;
