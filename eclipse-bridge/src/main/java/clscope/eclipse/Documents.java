package clscope.eclipse;

import clscope.eclipse.editor.Heat;
import clscope.eclipse.project.Builder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.eclipse.core.filebuffers.FileBuffers;
import org.eclipse.core.filebuffers.IFileBuffer;
import org.eclipse.core.filebuffers.IFileBufferListener;
import org.eclipse.core.filebuffers.ITextFileBuffer;
import org.eclipse.core.runtime.IPath;
import org.eclipse.core.runtime.Platform;
import org.eclipse.jface.text.IDocument;

/** The open files that matter to the server, whichever editor has them. */
public final class Documents implements IFileBufferListener {
  private static final Pattern HOST_FILE = Pattern.compile(".*\\.(c|cc|cpp|cxx|c\\+\\+|C)");
  private static final Pattern OPENCL_CALL = Pattern.compile("\\bcl([A-Z]|::)|CL/");

  private final Map<IFileBuffer, Source> open = new ConcurrentHashMap<>();

  public static boolean isSource(String name) {
    return Arrays.stream(Platform.getContentTypeManager().findContentTypesFor(name))
        .anyMatch(type -> type.getId().equals(Plugin.ID + ".source"));
  }

  public static boolean isRunFile(String name) {
    return name.endsWith(".clrun.json");
  }

  public Optional<Source> of(IDocument document) {
    return all().stream().filter(source -> source.document() == document).findAny();
  }

  public Optional<Source> at(Path path) {
    return all().stream().filter(source -> source.path().equals(path)).findAny();
  }

  public Collection<Source> all() {
    return open.values();
  }

  /** The editor that starts the plug-in has opened its file already. */
  void adoptOpenBuffers() {
    var manager = FileBuffers.getTextFileBufferManager();
    Arrays.stream(manager.getFileBuffers()).forEach(this::bufferCreated);
    Arrays.stream(manager.getFileStoreFileBuffers()).forEach(this::bufferCreated);
  }

  @Override
  public void bufferCreated(IFileBuffer buffer) {
    if (!(buffer instanceof ITextFileBuffer text)
        || buffer.getFileStore() == null
        || !"file".equals(buffer.getFileStore().toURI().getScheme())) {
      return;
    }
    Path path = Places.pathOf(buffer.getFileStore().toURI().toString());
    String language = languageOf(text);
    if (language != null) {
      Heat.show(open.computeIfAbsent(buffer, key -> new Source(text, path, language)));
      Plugin.server().synchronizeSoon();
    }
  }

  /** Null if the file has nothing to do with OpenCL. */
  private static String languageOf(ITextFileBuffer buffer) {
    String name = buffer.getFileStore().getName();
    if (isSource(name)) {
      return "opencl";
    }
    if (HOST_FILE.matcher(name).matches()) {
      return OPENCL_CALL.matcher(buffer.getDocument().get()).find() ? "cpp" : null;
    }
    return isRunFile(name) || name.equals("clscope.json") ? "jsonc" : null;
  }

  @Override
  public void bufferDisposed(IFileBuffer buffer) {
    Source source = open.remove(buffer);
    if (source != null) {
      Markers.showLive(source.path(), List.of());
      Builder.checkAgain(source.path());
      Plugin.server().synchronizeSoon();
    }
  }

  @Override
  public void bufferContentAboutToBeReplaced(IFileBuffer buffer) {}

  @Override
  public void bufferContentReplaced(IFileBuffer buffer) {}

  @Override
  public void stateChanging(IFileBuffer buffer) {}

  /** Host code may have gained its first call of OpenCL. */
  @Override
  public void dirtyStateChanged(IFileBuffer buffer, boolean isDirty) {
    if (!isDirty && !open.containsKey(buffer)) {
      bufferCreated(buffer);
    }
  }

  @Override
  public void stateValidationChanged(IFileBuffer buffer, boolean isStateValidated) {}

  @Override
  public void underlyingFileMoved(IFileBuffer buffer, IPath path) {}

  @Override
  public void underlyingFileDeleted(IFileBuffer buffer) {}

  @Override
  public void stateChangeFailed(IFileBuffer buffer) {}
}
