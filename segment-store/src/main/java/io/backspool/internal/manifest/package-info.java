/** What one generation of a partition holds: its manifest, and the recovery that brings it in line with the logs. */
@NullMarked
package io.backspool.internal.manifest;

import org.jspecify.annotations.NullMarked;
