/** Carries out what retention policies decide, beside the writer and beside readers. */
@NullMarked
package io.backspool.internal.lifecycle;

import org.jspecify.annotations.NullMarked;
