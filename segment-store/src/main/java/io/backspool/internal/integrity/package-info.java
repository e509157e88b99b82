/** Checks stores, and, as a separate step that has to be asked for, repairs them. */
@NullMarked
package io.backspool.internal.integrity;

import org.jspecify.annotations.NullMarked;
