/** The replay API in a program of one page. */
@NullMarked
package io.backspool.examples.replay;

import org.jspecify.annotations.NullMarked;
