/** A consumer's logic, whose unit test feeds it a window of archived records. */
@NullMarked
package io.backspool.examples.consumer;

import org.jspecify.annotations.NullMarked;
