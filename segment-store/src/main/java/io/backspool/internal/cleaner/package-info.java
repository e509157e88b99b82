/** Carries out the plans of retention policies. */
@NullMarked
package io.backspool.internal.cleaner;

import org.jspecify.annotations.NullMarked;
