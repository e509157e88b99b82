/** The built-in index formats, roll policies and retention policies. They use only the SPI. */
@NullMarked
package io.backspool.internal.providers;

import org.jspecify.annotations.NullMarked;
