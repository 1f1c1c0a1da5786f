package clscope.eclipse.editor;

import clscope.eclipse.Console;
import clscope.eclipse.Failure;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.IRewriteTarget;
import org.eclipse.jface.text.TextUtilities;
import org.eclipse.lsp4j.TextEdit;
import org.eclipse.text.edits.MultiTextEdit;
import org.eclipse.text.edits.ReplaceEdit;
import org.eclipse.ui.texteditor.ITextEditor;
import org.eclipse.ui.texteditor.ITextEditorExtension2;

/** Applies the server's edits in editors, unsaved, so that one Undo takes back each file's. */
final class Edits {
  private Edits() {}

  /** The edits were computed for this version of the source, and are refused on any other. */
  static void apply(Source source, int version, Map<String, List<TextEdit>> byUri) {
    if (source.version() != version) {
      Console.show(
          new Failure("edit " + source.path(), "the text changed meanwhile", "Try again."));
      return;
    }
    for (String uri : byUri.keySet()) {
      Path path = Places.pathOf(uri);
      if (hasEditsUnknownToServer(path)) {
        Console.show(
            new Failure("edit " + path, path + " has unsaved changes", "Save it, and try again."));
        return;
      }
    }
    byUri.forEach(
        (uri, edits) -> Places.open(Places.pathOf(uri)).ifPresent(editor -> apply(editor, edits)));
    Places.open(source.path());
  }

  /** The server reads a C header from disk, so its edits would land in the wrong places. */
  private static boolean hasEditsUnknownToServer(Path path) {
    return Plugin.documents().at(path).isEmpty()
        && Arrays.stream(Plugin.page().getDirtyEditors())
            .anyMatch(editor -> Places.behind(editor.getEditorInput()).equals(Optional.of(path)));
  }

  private static void apply(ITextEditor editor, List<TextEdit> edits) {
    if (editor instanceof ITextEditorExtension2 guarded && !guarded.validateEditorInputState()) {
      return;
    }
    IDocument document = Places.documentOf(editor);
    String newline = TextUtilities.getDefaultLineDelimiter(document);
    MultiTextEdit all = new MultiTextEdit();
    for (TextEdit edit : edits) {
      int start = Places.offset(document, edit.getRange().getStart());
      int end = Places.offset(document, edit.getRange().getEnd());
      String text = edit.getNewText().replaceAll("\r?\n", newline);
      all.addChild(new ReplaceEdit(start, end - start, text));
    }
    IRewriteTarget target = editor.getAdapter(IRewriteTarget.class);
    target.beginCompoundChange();
    target.setRedraw(false);
    try {
      all.apply(document, org.eclipse.text.edits.TextEdit.NONE);
    } catch (BadLocationException e) {
      Console.show(Failure.of("edit " + editor.getTitle(), e));
    } finally {
      target.setRedraw(true);
      target.endCompoundChange();
    }
  }
}
