package io.backspool.connect;

import com.sun.tools.attach.VirtualMachine;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** Reads a forked worker's JMX beans by loading itself there as an agent, so that the worker opens no JMX port. */
public final class WorkerBeans {
    private WorkerBeans() {}

    /** A line {@code bean attribute=value} for each attribute of Backspool and of the sink tasks in a process. */
    static List<String> read(long pid, Path scratch) throws Exception {
        Path report = scratch.resolve("beans.txt");
        VirtualMachine worker = VirtualMachine.attach(Long.toString(pid));
        try {
            worker.loadAgent(pack(scratch.resolve("agent.jar")).toString(), report.toString());
        } finally {
            worker.detach();
        }
        return Files.readAllLines(report);
    }

    private static Path pack(Path jar) throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Agent-Class", WorkerBeans.class.getName());
        String entry = WorkerBeans.class.getName().replace('.', '/') + ".class";
        try (OutputStream file = Files.newOutputStream(jar);
                JarOutputStream out = new JarOutputStream(file, manifest);
                InputStream code = WorkerBeans.class.getResourceAsStream("/" + entry)) {
            out.putNextEntry(new JarEntry(entry));
            code.transferTo(out);
        }
        return jar;
    }

    /** Runs in the worker. */
    public static void agentmain(String report) throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        List<String> lines = new ArrayList<>();
        List<ObjectName> beans = new ArrayList<>(server.queryNames(new ObjectName("io.backspool:*"), null));
        beans.addAll(server.queryNames(new ObjectName("kafka.connect:type=sink-task-metrics,*"), null));
        for (ObjectName bean : beans) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(bean).getAttributes()) {
                lines.add(bean + " " + attribute.getName() + "=" + server.getAttribute(bean, attribute.getName()));
            }
        }
        Files.write(Path.of(report), lines);
    }
}
