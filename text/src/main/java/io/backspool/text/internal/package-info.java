/** The text forms that front ends share: numbers here, and JSON Lines and times in the packages below. */
@NullMarked
package io.backspool.text.internal;

import org.jspecify.annotations.NullMarked;
