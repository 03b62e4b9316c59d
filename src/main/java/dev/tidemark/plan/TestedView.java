package dev.tidemark.plan;

import dev.tidemark.definition.PipelineTest;
import dev.tidemark.definition.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The views of a pipeline that a test can look at. */
public final class TestedView {
    private static final List<ResultColumn> OF_CHECKS = List.of(
            ResultColumn.plain("name", Type.TEXT),
            ResultColumn.plain("severity", Type.TEXT),
            ResultColumn.plain("passed", Type.BOOLEAN),
            ResultColumn.plain("value", Type.DECIMAL));

    private TestedView() {}

    /** The columns of each, by its name. */
    public static Map<String, List<ResultColumn>> allOf(Pipeline pipeline) {
        Map<String, List<ResultColumn>> views = new LinkedHashMap<>();
        pipeline.plan()
                .relations()
                .keySet()
                .forEach(relation ->
                        views.put(relation.toString(), pipeline.plan().columns(relation)));
        views.put(PipelineTest.CHECKS, OF_CHECKS);
        return views;
    }
}
