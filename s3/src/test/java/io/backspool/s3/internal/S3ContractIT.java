package io.backspool.s3.internal;

import io.backspool.cluster.S3Endpoint;
import io.backspool.cluster.S3Server;
import io.backspool.spi.RemoteStorage;
import io.backspool.spi.testkit.RemoteStorageContract;
import java.io.IOException;
import java.net.URI;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedServer.class)
class S3ContractIT extends RemoteStorageContract {
    private final S3Server server;
    private final URI bucket;
    private final S3Endpoint.Scope properties;

    S3ContractIT(S3Server server) throws IOException {
        this.server = server;
        bucket = server.createBucket(UUID.randomUUID().toString());
        properties = server.useInThisJvm();
    }

    @AfterEach
    void restoreProperties() {
        properties.close();
    }

    @Override
    protected RemoteStorage create() {
        return new S3RemoteStorage();
    }

    @Override
    protected URI bucket() {
        return bucket;
    }

    @Override
    protected URI missingBucket() {
        return URI.create("s3://no-such-bucket/prefix");
    }

    @Override
    protected boolean testsRaces() {
        return server.judgesRaces();
    }
}
