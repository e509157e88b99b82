package io.backspool.bench;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks, each in a JVM of its own, with one iteration for each round. */
final class MicroSuite implements Suite {
    /** Kafka's decoder takes some four seconds to reach its pace, and is up to ten times as slow until then. */
    private static final int WARM_UP_ITERATIONS = 24;

    private static final int ITERATION_MILLIS = 250;

    @Override
    public void run(Lab lab) throws IOException, RunnerException {
        compare(lab, "encode batches", "ns/record", CodecBenchmark.class, "encode");
        compare(lab, "decode batches, with checksums", "ns/record", CodecBenchmark.class, "decode");
        compare(lab, "index lookup by offset", "ns", IndexBenchmark.class, "byOffset");
        compare(lab, "index lookup by time", "ns", IndexBenchmark.class, "byTime");
    }

    private static void compare(Lab lab, String measure, String unit, Class<?> type, String method)
            throws IOException, RunnerException {
        String name = type.getName() + "." + method;
        lab.compare(measure, unit, measure(lab, name), "Kafka", measure(lab, name + "InKafka"), Double.NaN);
    }

    private static Samples measure(Lab lab, String benchmark) throws IOException, RunnerException {
        TimeValue iteration = TimeValue.milliseconds(lab.scaled(ITERATION_MILLIS));
        Runner runner = new Runner(new OptionsBuilder()
                .include(Pattern.quote(benchmark) + "$")
                .param("directory", lab.emptyDirectory().toString())
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(WARM_UP_ITERATIONS)
                .warmupTime(iteration)
                .measurementIterations(lab.rounds())
                .measurementTime(iteration)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT)
                .build());
        Samples samples = new Samples();
        for (IterationResult result : runner.runSingle().getAggregatedResult().getIterationResults()) {
            samples.add(result.getPrimaryResult().getScore());
        }
        return samples;
    }
}
