package io.backspool.cluster.s3mock;

import com.adobe.testing.s3mock.S3MockConfiguration;
import com.adobe.testing.s3mock.service.ServiceConfiguration;
import com.adobe.testing.s3mock.store.StoreConfiguration;
import com.fasterxml.jackson.databind.ObjectMapper;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.http.HttpMessageConvertersAutoConfiguration;
import org.springframework.boot.autoconfigure.jackson.JacksonAutoConfiguration;
import org.springframework.boot.autoconfigure.web.embedded.EmbeddedWebServerFactoryCustomizerAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.DispatcherServletAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.ServletWebServerFactoryAutoConfiguration;
import org.springframework.boot.autoconfigure.web.servlet.WebMvcAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory;

/**
 * Starts S3Mock with one port, on {@code server.address}. Its own main class adds a second, which listens on every
 * address whatever the settings say.
 */
public final class LoopbackS3Mock implements BeanPostProcessor {
    private LoopbackS3Mock() {}

    public static void main(String[] args) {
        // Naming the configurations saves the seconds that Spring would take to search for them.
        new SpringApplicationBuilder(
                        S3MockConfiguration.class,
                        ServiceConfiguration.class,
                        StoreConfiguration.class,
                        ServletWebServerFactoryAutoConfiguration.class,
                        EmbeddedWebServerFactoryCustomizerAutoConfiguration.class,
                        DispatcherServletAutoConfiguration.class,
                        JacksonAutoConfiguration.class,
                        HttpMessageConvertersAutoConfiguration.class,
                        WebMvcAutoConfiguration.class)
                .initializers(context -> context.getBeanFactory().addBeanPostProcessor(new LoopbackS3Mock()))
                .run(args);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof TomcatServletWebServerFactory tomcat) {
            tomcat.getAdditionalTomcatConnectors().clear();
        }
        return bean instanceof ObjectMapper mapper ? new BucketMetadataCache(mapper) : bean;
    }
}
