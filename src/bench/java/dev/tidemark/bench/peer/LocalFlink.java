package dev.tidemark.bench.peer;

import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A Flink cluster inside this process, on the loopback address only. */
public final class LocalFlink {
    private LocalFlink() {}

    public static StreamExecutionEnvironment environment() {
        Configuration settings = new Configuration();
        Stream.of(
                        "rest.address",
                        "rest.bind-address",
                        "jobmanager.rpc.address",
                        "jobmanager.bind-host",
                        "taskmanager.host",
                        "taskmanager.bind-host")
                .forEach(key -> settings.setString(key, "127.0.0.1"));
        settings.setString("rest.bind-port", "0");
        settings.setString("pipeline.object-reuse", "true");
        settings.setString("pipeline.generic-types", "false");
        return StreamExecutionEnvironment.createLocalEnvironment(1, settings);
    }
}
