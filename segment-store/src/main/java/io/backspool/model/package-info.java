/**
 * The values and errors that go in and out of an archive.
 *
 * <p>A later release may add constants to the enums here, and methods to the interfaces that only the store implements.
 * Messages and {@code toString} are for people, and their wording may change.
 */
@NullMarked
package io.backspool.model;

import org.jspecify.annotations.NullMarked;
