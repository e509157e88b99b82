package io.backspool.connect.internal;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The read-only MBeans of one type in this JVM, each registered for as long as it has members. A worker's tasks share
 * the store's name, and during a rebalance two of them can briefly claim one partition's. A failure of JMX is logged,
 * and does not stop the archiving.
 */
final class SharedMBeans<T> {
    private static final Logger LOG = LoggerFactory.getLogger(SharedMBeans.class);
    private static final Pattern PLAIN_VALUE = Pattern.compile("[^,=:\"*?\\n]+");

    private final String type;
    private final List<Gauge<T>> gauges;
    private final Map<String, Bean> beans = new HashMap<>();

    SharedMBeans(String type, List<Gauge<T>> gauges) {
        this.type = type;
        this.gauges = gauges;
    }

    /** The name of a connector's bean, to which further keys may be added. */
    String name(String connector) {
        return "io.backspool:type=" + type + ",connector="
                + (PLAIN_VALUE.matcher(connector).matches() ? connector : ObjectName.quote(connector));
    }

    synchronized void join(String name, T member) {
        Bean bean = beans.getOrDefault(name, new Bean());
        bean.members = Stream.concat(bean.members.stream(), Stream.of(member)).toList();
        try {
            if (!beans.containsKey(name)) {
                ManagementFactory.getPlatformMBeanServer().registerMBean(bean, new ObjectName(name));
                beans.put(name, bean);
            }
        } catch (JMException e) {
            LOG.warn("The metrics of {} cannot be published", name, e);
        }
    }

    synchronized void leave(String name, T member) {
        Bean bean = beans.get(name);
        if (bean == null) {
            return;
        }
        List<T> others =
                bean.members.stream().filter(other -> !other.equals(member)).toList();
        if (!others.isEmpty()) {
            bean.members = others;
            return;
        }
        beans.remove(name);
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(new ObjectName(name));
        } catch (JMException e) {
            LOG.warn("The metrics of {} cannot be withdrawn", name, e);
        }
    }

    /** One JMX attribute, and how to read it from a bean's members. */
    record Gauge<T>(String name, String description, ToLongFunction<List<T>> reading) {}

    private final class Bean implements DynamicMBean {
        /** Oldest first. The last one stays, since a read may still be under way when the bean is unregistered. */
        private volatile List<T> members = List.of();

        @Override
        public Object getAttribute(String name) throws AttributeNotFoundException {
            return read(name).orElseThrow(() -> new AttributeNotFoundException(name));
        }

        @Override
        public AttributeList getAttributes(String[] names) {
            AttributeList values = new AttributeList();
            for (String name : names) {
                read(name).ifPresent(value -> values.add(new Attribute(name, value)));
            }
            return values;
        }

        private Optional<Long> read(String name) {
            return gauges.stream()
                    .filter(gauge -> gauge.name().equals(name))
                    .findFirst()
                    .map(gauge -> gauge.reading().applyAsLong(members));
        }

        @Override
        public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
            throw new AttributeNotFoundException(attribute.getName() + " cannot be set.");
        }

        @Override
        public AttributeList setAttributes(AttributeList attributes) {
            return new AttributeList();
        }

        @Override
        public Object invoke(String action, Object[] arguments, String[] signature) throws ReflectionException {
            throw new ReflectionException(new NoSuchMethodException(action));
        }

        @Override
        public MBeanInfo getMBeanInfo() {
            MBeanAttributeInfo[] attributes = gauges.stream()
                    .map(gauge -> new MBeanAttributeInfo(gauge.name(), "long", gauge.description(), true, false, false))
                    .toArray(MBeanAttributeInfo[]::new);
            return new MBeanInfo(SharedMBeans.class.getName(), "Backspool's metrics", attributes, null, null, null);
        }
    }
}
