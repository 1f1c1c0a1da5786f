package clscope.eclipse;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.core.filebuffers.ITextFileBuffer;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.DocumentEvent;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.IDocumentListener;
import org.eclipse.jface.text.IRegion;
import org.eclipse.jface.text.Region;
import org.eclipse.jface.text.source.Annotation;
import org.eclipse.jface.text.source.IAnnotationModel;
import org.eclipse.lsp4j.Diagnostic;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.Range;
import org.eclipse.lsp4j.TextDocumentIdentifier;

/** An open file. Its document is safe to read from any thread. */
public final class Source implements IDocumentListener {
  /** Shared, so that a file which is closed and opened again never repeats a version. */
  private static final AtomicInteger VERSIONS = new AtomicInteger();

  private final ITextFileBuffer buffer;
  private final IDocument document;
  private final Path path;
  private final String language;
  private final List<Runnable> watchers = new CopyOnWriteArrayList<>();
  private volatile int version = VERSIONS.incrementAndGet();
  private volatile List<Diagnostic> diagnostics = List.of();

  Source(ITextFileBuffer buffer, Path path, String language) {
    this.buffer = buffer;
    this.document = buffer.getDocument();
    this.path = path;
    this.language = language;
    document.addDocumentListener(this);
  }

  public IDocument document() {
    return document;
  }

  public Path path() {
    return path;
  }

  public String uri() {
    return path.toUri().toString();
  }

  public TextDocumentIdentifier id() {
    return new TextDocumentIdentifier(uri());
  }

  /** "opencl", "cpp" for C too, or "jsonc" for a run file or clscope.json. */
  public String language() {
    return language;
  }

  public boolean isOpenCl() {
    return language.equals("opencl");
  }

  public boolean isHost() {
    return language.equals("cpp");
  }

  public int version() {
    return version;
  }

  public List<Diagnostic> diagnostics() {
    return diagnostics;
  }

  /** Each is called, on any thread, when the text changes and when the server has checked it. */
  public List<Runnable> watchers() {
    return watchers;
  }

  public Position position(int offset) {
    try {
      int line = document.getLineOfOffset(offset);
      return new Position(line, offset - document.getLineOffset(line));
    } catch (BadLocationException shortenedMeanwhile) {
      return new Position(document.getNumberOfLines(), 0);
    }
  }

  public IRegion region(Range range) {
    int start = Places.offset(document, range.getStart());
    return new Region(start, Math.max(0, Places.offset(document, range.getEnd()) - start));
  }

  /** Takes away the annotations of one class, and gives the model for adding others. */
  public IAnnotationModel clearAnnotations(Class<? extends Annotation> kind) {
    IAnnotationModel model = buffer.getAnnotationModel();
    model
        .getAnnotationIterator()
        .forEachRemaining(annotation -> {
          if (kind.isInstance(annotation)) {
            model.removeAnnotation(annotation);
          }
        });
    return model;
  }

  void publish(Integer checkedVersion, List<Diagnostic> found) {
    if (checkedVersion == null || checkedVersion == version) {
      diagnostics = found;
      Markers.showLive(path, found);
      watchers.forEach(Runnable::run);
    }
  }

  @Override
  public void documentAboutToBeChanged(DocumentEvent event) {}

  @Override
  public void documentChanged(DocumentEvent event) {
    version = VERSIONS.incrementAndGet();
    Plugin.server().synchronizeSoon();
    watchers.forEach(Runnable::run);
  }
}
