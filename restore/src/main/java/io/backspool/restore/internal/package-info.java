/** Plans and carries out a restore with Kafka's clients. */
@NullMarked
package io.backspool.restore.internal;

import org.jspecify.annotations.NullMarked;
