/** What {@code bin/demo} runs: an order stream goes through a real broker and worker, and comes back from disk. */
@NullMarked
package io.backspool.examples.demo;

import org.jspecify.annotations.NullMarked;
