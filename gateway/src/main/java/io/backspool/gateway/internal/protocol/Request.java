package io.backspool.gateway.internal.protocol;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import org.apache.kafka.common.protocol.ApiMessage;

/**
 * A parsed request, as its handler gets it.
 *
 * @param body one of kafka-clients' {@code *RequestData} classes
 * @param clientSoftware the library that this connection has named in ApiVersions, or empty
 * @param client the address and port that the client connected from, which no other open connection has
 * @param brokerHost the host that this client is told to find the gateway at
 */
public record Request(
        ApiMessage body,
        short version,
        String clientId,
        String clientSoftware,
        InetSocketAddress client,
        String brokerHost,
        int brokerPort) {
    /** The gateway is a cluster of one broker, which leads every partition and coordinates every group. */
    public static final int BROKER_ID = 1;

    public String clientHost() {
        return NetUtil.toAddressString(client.getAddress());
    }
}
