package io.backspool.connect.internal;

import java.util.function.ToLongFunction;

/** One JMX attribute, and how to read it from its source. */
record JmxGauge<T>(String name, String description, ToLongFunction<T> reading) {}
