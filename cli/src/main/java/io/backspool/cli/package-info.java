/** The entry point of the {@code backspool} command. */
@NullMarked
package io.backspool.cli;

import org.jspecify.annotations.NullMarked;
