package dev.tidemark.ingest.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import javax.xml.namespace.QName;
import javax.xml.stream.XMLEventFactory;
import javax.xml.stream.XMLEventReader;
import javax.xml.stream.XMLEventWriter;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.events.Attribute;
import javax.xml.stream.events.StartElement;
import javax.xml.stream.events.XMLEvent;

/**
 * Rewrites the valid cells that the workbook reader refuses or garbles, in a copy of the workbook:
 *
 * <ul>
 *   <li>A date of the type {@code d} becomes text, in ISO 8601.
 *   <li>A formula's text result gains a space. An empty one could otherwise not be told from one never calculated.
 *   <li>An inline string loses its phonetic guide, which would be read as part of it.
 * </ul>
 */
final class SheetRepair {
    /** Found in the text of any sheet that has such a cell. */
    static final Pattern SIGNS = Pattern.compile(" t=[\"'](?:d|str)[\"']|[<:]rPh ");

    private static final XMLEventFactory EVENTS = XMLEventFactory.newDefaultFactory();

    private SheetRepair() {}

    /** Copies a workbook's parts, and repairs the named ones. */
    static void copy(ZipFile book, List<? extends ZipEntry> parts, Set<String> sheets, OutputStream target)
            throws IOException {
        try (ZipOutputStream copy = new ZipOutputStream(new BufferedOutputStream(target))) {
            copy.setLevel(Deflater.BEST_SPEED);
            for (ZipEntry part : parts) {
                copy.putNextEntry(new ZipEntry(part.getName()));
                try (InputStream bytes = book.getInputStream(part)) {
                    if (sheets.contains(part.getName())) {
                        repair(bytes, copy);
                    } else {
                        bytes.transferTo(copy);
                    }
                }
            }
        } catch (XMLStreamException broken) {
            throw new IOException("a sheet is damaged", broken);
        }
    }

    private static void repair(InputStream sheet, OutputStream target) throws XMLStreamException, IOException {
        XMLInputFactory readers = XMLInputFactory.newDefaultFactory();
        readers.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        XMLEventReader in = readers.createXMLEventReader(sheet);
        Writer text = new BufferedWriter(new OutputStreamWriter(target, UTF_8));
        XMLEventWriter out = XMLOutputFactory.newDefaultFactory().createXMLEventWriter(text);
        boolean isText = false;
        boolean inGuide = false;
        while (in.hasNext()) {
            XMLEvent event = in.nextEvent();
            String opened =
                    event.isStartElement() ? event.asStartElement().getName().getLocalPart() : "";
            String closed =
                    event.isEndElement() ? event.asEndElement().getName().getLocalPart() : "";
            if (opened.equals("c")) {
                Attribute type = event.asStartElement().getAttributeByName(new QName("t"));
                isText = type != null
                        && (type.getValue().equals("d") || type.getValue().equals("str"));
                event = isText ? asText(event.asStartElement()) : event;
            } else if (closed.equals("v") && isText) {
                out.add(EVENTS.createCharacters(" "));
            }
            inGuide |= opened.equals("rPh");
            if (!inGuide && !event.isStartDocument()) {
                out.add(event);
            }
            inGuide &= !closed.equals("rPh");
        }
        out.flush();
        text.flush();
    }

    private static StartElement asText(StartElement cell) {
        List<Attribute> attributes = new ArrayList<>();
        cell.getAttributes()
                .forEachRemaining(attribute -> attributes.add(
                        attribute.getName().equals(new QName("t")) ? EVENTS.createAttribute("t", "str") : attribute));
        return EVENTS.createStartElement(cell.getName(), attributes.iterator(), cell.getNamespaces());
    }
}
