package io.backspool.gateway.internal.net;

import io.backspool.gateway.internal.net.ListenerSettings.Login;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** One connection's way through SASL/PLAIN. Nothing that a client sends here gets into a message: it may be a password. */
final class PlainLogin {
    private static final String MECHANISM = "PLAIN";

    private enum Step {
        HANDSHAKE,
        /** After version 0 of the handshake, the token comes as a frame with no header. */
        BARE_TOKEN,
        AUTHENTICATE,
        DONE,
        FAILED
    }

    private final @Nullable Login account;
    private volatile Step step;
    private volatile @Nullable BadRequestException failure;

    PlainLogin(Optional<Login> account) {
        this.account = account.orElse(null);
        this.step = account.isPresent() ? Step.HANDSHAKE : Step.DONE;
    }

    boolean isDone() {
        return step == Step.DONE;
    }

    boolean expectsBareToken() {
        return step == Step.BARE_TOKEN;
    }

    /** Why the connection is to be closed, once the client has been told. */
    @Nullable
    BadRequestException failure() {
        return failure;
    }

    SaslHandshakeResponseData handshake(SaslHandshakeRequestData request, short version) {
        SaslHandshakeResponseData response =
                new SaslHandshakeResponseData().setMechanisms(account == null ? List.of() : List.of(MECHANISM));
        if (step != Step.HANDSHAKE) {
            failOutOfTurn();
            return response.setErrorCode(Errors.ILLEGAL_SASL_STATE.code());
        }
        if (!MECHANISM.equals(request.mechanism())) {
            fail("mechanism", "it asked for another SASL mechanism. Set the client's sasl.mechanism to PLAIN.");
            return response.setErrorCode(Errors.UNSUPPORTED_SASL_MECHANISM.code());
        }
        step = version == 0 ? Step.BARE_TOKEN : Step.AUTHENTICATE;
        return response;
    }

    SaslAuthenticateResponseData authenticate(SaslAuthenticateRequestData request) {
        SaslAuthenticateResponseData response = new SaslAuthenticateResponseData();
        if (step != Step.AUTHENTICATE) {
            failOutOfTurn();
            return response.setErrorCode(Errors.ILLEGAL_SASL_STATE.code())
                    .setErrorMessage("No SASL handshake is under way.");
        }
        return check(request.authBytes())
                ? response.setErrorMessage(null)
                : response.setErrorCode(Errors.SASL_AUTHENTICATION_FAILED.code())
                        .setErrorMessage("Authentication failed: the user name or the password is wrong.");
    }

    /** Logs in with a token of RFC 4616: an optional identity to act as, the user and the password. */
    boolean check(byte[] token) {
        if (account != null) {
            String rest = "\0" + account.user() + "\0" + account.password();
            // The time that isEqual takes depends only on the length of its first argument.
            boolean alone = MessageDigest.isEqual(token, rest.getBytes(StandardCharsets.UTF_8));
            boolean asSelf = MessageDigest.isEqual(token, (account.user() + rest).getBytes(StandardCharsets.UTF_8));
            if (alone || asSelf) {
                step = Step.DONE;
                return true;
            }
        }
        fail("password", "its user name or password is wrong.");
        return false;
    }

    private void failOutOfTurn() {
        if (account == null) {
            fail("no-login", "it tried to log in, and no password is set. Take SASL out of its security.protocol.");
        } else {
            fail("sasl-order", "it sent a SASL request out of turn.");
        }
    }

    private void fail(String kind, String message) {
        step = Step.FAILED;
        failure = new BadRequestException(kind, message);
    }
}
