/** One provider of each kind. They use only the {@code spi} module, and are packaged as a jar of their own. */
@NullMarked
package io.backspool.examples.providers;

import org.jspecify.annotations.NullMarked;
