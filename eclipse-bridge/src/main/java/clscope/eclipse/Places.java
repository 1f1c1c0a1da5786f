package clscope.eclipse;

import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import org.eclipse.core.filesystem.EFS;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.Platform;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.IRegion;
import org.eclipse.lsp4j.Position;
import org.eclipse.lsp4j.Range;
import org.eclipse.ui.IEditorDescriptor;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.IURIEditorInput;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.ide.FileStoreEditorInput;
import org.eclipse.ui.part.FileEditorInput;
import org.eclipse.ui.texteditor.ITextEditor;

/** Between the server's paths and positions, and Eclipse's resources and editors. */
public final class Places {
  private Places() {}

  public static Path pathOf(String uri) {
    return Path.of(URI.create(uri).getPath());
  }

  /** The file or folder behind a selected item or an editor's input. */
  public static Optional<Path> behind(Object item) {
    IResource resource = Adapters.adapt(item, IResource.class);
    if (resource != null) {
      return Optional.ofNullable(resource.getLocation()).map(at -> at.toFile().toPath());
    }
    return item instanceof IURIEditorInput input && "file".equals(input.getURI().getScheme())
        ? Optional.of(pathOf(input.getURI().toString()))
        : Optional.empty();
  }

  /** Of nested projects, the innermost has the file. */
  public static Optional<IFile> fileAt(Path path) {
    return Arrays.stream(
            ResourcesPlugin.getWorkspace().getRoot().findFilesForLocationURI(path.toFile().toURI()))
        .filter(file -> file.getProject().isOpen())
        .min(Comparator.comparingInt(file -> file.getFullPath().segmentCount()));
  }

  /** Lets the workspace see a file that the server wrote. Not for the UI thread. */
  public static void refresh(Path path) throws CoreException {
    Optional<IFile> file = fileAt(path);
    if (file.isPresent()) {
      file.get().getParent().refreshLocal(IResource.DEPTH_ONE, null);
    }
  }

  /** A position beyond its line or the document means the end, as in LSP. */
  public static int offset(IDocument document, Position position) {
    try {
      IRegion line = document.getLineInformation(position.getLine());
      return line.getOffset() + Math.min(position.getCharacter(), line.getLength());
    } catch (BadLocationException beyondTheEnd) {
      return document.getLength();
    }
  }

  public static Range wholeLine(int line) {
    return new Range(new Position(line, 0), new Position(line, Integer.MAX_VALUE));
  }

  public static IDocument documentOf(ITextEditor editor) {
    return editor.getDocumentProvider().getDocument(editor.getEditorInput());
  }

  /** Opens a file in an editor inside Eclipse, or says in the Console why it cannot. */
  public static Optional<ITextEditor> open(Path path) {
    if (!Files.isRegularFile(path)) {
      Console.show(new Failure("open " + path, path + " does not exist", "Run the command again."));
      return Optional.empty();
    }
    IEditorInput input =
        fileAt(path)
            .filter(IFile::exists)
            .<IEditorInput>map(FileEditorInput::new)
            .orElseGet(
                () -> new FileStoreEditorInput(EFS.getLocalFileSystem().getStore(path.toUri())));
    IEditorDescriptor usual =
        PlatformUI.getWorkbench()
            .getEditorRegistry()
            .getDefaultEditor(
                input.getName(),
                Platform.getContentTypeManager().findContentTypeFor(input.getName()));
    String id =
        usual != null && usual.isInternal()
            ? usual.getId()
            : "org.eclipse.ui.genericeditor.GenericEditor";
    try {
      return Optional.ofNullable(
          Adapters.adapt(Plugin.page().openEditor(input, id), ITextEditor.class));
    } catch (PartInitException e) {
      Console.show(Failure.of("open " + path, e));
      return Optional.empty();
    }
  }

  public static void select(ITextEditor editor, Range range) {
    int start = offset(documentOf(editor), range.getStart());
    editor.selectAndReveal(start, offset(documentOf(editor), range.getEnd()) - start);
  }

  /** Opens a place as results give it: counting from 1, and columns in bytes. */
  public static void open(Path path, int line, int column) {
    open(path)
        .ifPresent(editor -> {
          IDocument document = documentOf(editor);
          int start = offset(document, new Position(Math.max(0, line - 1), 0));
          byte[] rest = document.get().substring(start).getBytes(StandardCharsets.UTF_8);
          int bytes = Math.max(0, Math.min(column - 1, rest.length));
          int before = new String(rest, 0, bytes, StandardCharsets.UTF_8).length();
          editor.selectAndReveal(offset(document, new Position(Math.max(0, line - 1), before)), 0);
        });
  }
}
