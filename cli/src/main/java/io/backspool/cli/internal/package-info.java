/** The commands and the options that they share. They parse and print; the store's public API does the work. */
@NullMarked
package io.backspool.cli.internal;

import org.jspecify.annotations.NullMarked;
