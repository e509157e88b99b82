package io.backspool.gateway.internal.protocol;

import org.apache.kafka.common.protocol.ApiMessage;

/**
 * A parsed request, as its handler gets it.
 *
 * @param body one of kafka-clients' {@code *RequestData} classes
 * @param clientHost the address that the client connected from
 * @param brokerHost the host that this client is told to find the gateway at
 */
public record Request(
        ApiMessage body, short version, String clientId, String clientHost, String brokerHost, int brokerPort) {
    /** The gateway is a cluster of one broker, which leads every partition and coordinates every group. */
    public static final int BROKER_ID = 1;
}
