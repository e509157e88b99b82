/** Sends archived records to a Kafka cluster. No other package of the command talks to Kafka. */
@NullMarked
package io.backspool.cli.internal.restore;

import org.jspecify.annotations.NullMarked;
