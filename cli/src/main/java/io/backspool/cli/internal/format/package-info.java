/** Text for people: numbers in words, and records as kcat's format strings describe. */
@NullMarked
package io.backspool.cli.internal.format;

import org.jspecify.annotations.NullMarked;
