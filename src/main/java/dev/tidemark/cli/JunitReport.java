package dev.tidemark.cli;

import dev.tidemark.rehearsal.TestResult;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Test results in the XML that CI servers read. */
final class JunitReport {
    private JunitReport() {}

    static Path write(Path file, String suite, List<TestResult> results) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out, "UTF-8");
            xml.writeStartDocument("UTF-8", "1.0");
            xml.writeStartElement("testsuite");
            xml.writeAttribute("name", legal(suite));
            xml.writeAttribute("tests", String.valueOf(results.size()));
            xml.writeAttribute("failures", String.valueOf(TestSummary.count(results, "failed")));
            xml.writeAttribute("errors", String.valueOf(TestSummary.count(results, "error")));
            xml.writeAttribute(
                    "time", seconds(results.stream().map(TestResult::took).reduce(Duration.ZERO, Duration::plus)));
            for (TestResult result : results) {
                write(xml, suite, result);
            }
            xml.writeEndDocument();
            xml.close();
            return file;
        } catch (XMLStreamException failure) {
            throw new IOException(failure);
        }
    }

    private static void write(XMLStreamWriter xml, String suite, TestResult result) throws XMLStreamException {
        xml.writeCharacters("\n  ");
        xml.writeStartElement("testcase");
        xml.writeAttribute("classname", legal(suite));
        xml.writeAttribute("name", legal(result.test().name()));
        xml.writeAttribute("time", seconds(result.took()));
        if (!result.passed()) {
            List<String> details = TestSummary.details(result);
            xml.writeStartElement(result.error() == null ? "failure" : "error");
            xml.writeAttribute("message", legal(details.get(0)));
            xml.writeCharacters(legal(result.test().place() + "\n" + String.join("\n", details)));
            xml.writeEndElement();
        }
        xml.writeEndElement();
    }

    /** XML has no way to write some characters. */
    private static String legal(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}\\x{FFFE}\\x{FFFF}&&[^\\n]]", "?");
    }

    private static String seconds(Duration took) {
        return BigDecimal.valueOf(took.toMillis(), 3).toPlainString();
    }
}
