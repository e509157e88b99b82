package io.backspool.gateway.internal.admin;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.backspool.gateway.internal.protocol.Api;
import io.backspool.gateway.internal.protocol.Request;
import io.backspool.gateway.internal.protocol.ThrottledWarnings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.errors.DisconnectException;
import org.apache.kafka.common.message.AlterClientQuotasResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.requests.AbstractRequest;

/** The gateway's answers to producers and to administration: errors that clients report at once, and do not retry. */
public final class Refusals {
    static final String READ_ONLY = "This is a read-only Backspool archive, not a Kafka broker.";

    private static final List<ApiKeys> ADMINISTRATION = List.of(
            ApiKeys.CREATE_TOPICS,
            ApiKeys.DELETE_TOPICS,
            ApiKeys.CREATE_PARTITIONS,
            ApiKeys.DELETE_RECORDS,
            ApiKeys.OFFSET_DELETE,
            ApiKeys.ALTER_CONFIGS,
            ApiKeys.INCREMENTAL_ALTER_CONFIGS,
            ApiKeys.CREATE_ACLS,
            ApiKeys.DELETE_ACLS,
            ApiKeys.ELECT_LEADERS,
            ApiKeys.ALTER_PARTITION_REASSIGNMENTS,
            ApiKeys.ALTER_CLIENT_QUOTAS,
            ApiKeys.ALTER_USER_SCRAM_CREDENTIALS);

    private static final List<ApiKeys> TRANSACTIONS =
            List.of(ApiKeys.ADD_PARTITIONS_TO_TXN, ApiKeys.ADD_OFFSETS_TO_TXN, ApiKeys.END_TXN);

    /** Later versions of these are for brokers, or for a feature that the gateway does not announce. */
    private static final int LAST_TRANSACTION_VERSION = 3;

    private Refusals() {}

    /** The requests that are refused. librdkafka fetches only from a server that advertises Produce. */
    public static List<Api> apis(ThrottledWarnings warnings) {
        List<Api> apis = new ArrayList<>();
        apis.add(new Api(ApiKeys.PRODUCE, 3, 12, request -> produce(request, warnings)));
        apis.add(new Api(ApiKeys.INIT_PRODUCER_ID, 0, 5, request -> initProducerId(request, warnings)));
        for (ApiKeys key : TRANSACTIONS) {
            apis.add(new Api(
                    key,
                    0,
                    LAST_TRANSACTION_VERSION,
                    request -> refuse(request, Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED)));
        }
        for (ApiKeys key : ADMINISTRATION) {
            apis.add(new Api(
                    key,
                    key.oldestVersion(),
                    key.latestVersion(false),
                    request -> refuse(request, Errors.POLICY_VIOLATION)));
        }
        return apis;
    }

    private static CompletableFuture<ApiMessage> produce(Request request, ThrottledWarnings warnings) {
        if (((ProduceRequestData) request.body()).acks() == 0) {
            // Such a producer reads no response. A broker, too, can tell it of a failure only this way.
            return failedFuture(new DisconnectException("it sent records with acks=0. " + READ_ONLY));
        }
        warnOfProducer(request, warnings);
        return refuse(request, Errors.POLICY_VIOLATION);
    }

    /** Many applications never look at what became of a send, and one to an unknown topic never gets here. */
    private static void warnOfProducer(Request request, ThrottledWarnings warnings) {
        warnings.warn(
                "producer",
                "The client '" + request.clientId() + "' at " + request.clientHost()
                        + " is a producer, and nothing that it sends is stored. " + READ_ONLY
                        + " Point producers at a real cluster.");
    }

    /**
     * A producer without transactions gets an ID, and is refused when it sends. This response has no room for a reason,
     * and no error that stops every client: Java's asks again after one that is fatal to librdkafka, and the reverse.
     */
    private static CompletableFuture<ApiMessage> initProducerId(Request request, ThrottledWarnings warnings) {
        warnOfProducer(request, warnings);
        return ((InitProducerIdRequestData) request.body()).transactionalId() == null
                ? completedFuture(new InitProducerIdResponseData().setProducerId(1))
                : refuse(request, Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED);
    }

    /** Kafka's class for each request knows where in its response the errors go, but two leave the message out. */
    private static CompletableFuture<ApiMessage> refuse(Request request, Errors error) {
        ApiMessage body = request.body();
        ApiKeys key = ApiKeys.forId(body.apiKey());
        ApiMessage response;
        try {
            short version = request.version();
            response = AbstractRequest.parseRequest(key, version, MessageUtil.toByteBufferAccessor(body, version))
                    .request
                    .getErrorResponse(0, error.exception(READ_ONLY))
                    .data();
        } catch (RuntimeException e) {
            // Those classes also check the values in a request, and have no exception of their own.
            return failedFuture(new DisconnectException("its " + key.name + " request is not valid: " + e));
        }
        if (response instanceof DeleteTopicsResponseData deletions) {
            deletions.responses().forEach(topic -> topic.setErrorMessage(READ_ONLY));
        } else if (response instanceof AlterClientQuotasResponseData quotas) {
            quotas.entries().forEach(entry -> entry.setErrorMessage(READ_ONLY));
        }
        return completedFuture(response);
    }
}
