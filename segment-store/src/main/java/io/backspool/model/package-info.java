/** The values and errors that go in and out of an archive. */
@NullMarked
package io.backspool.model;

import org.jspecify.annotations.NullMarked;
