package clscope.eclipse.editor;

import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import clscope.eclipse.Work;
import java.util.List;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IDocument;
import org.eclipse.jface.text.IRegion;
import org.eclipse.jface.text.ITextViewer;
import org.eclipse.jface.text.Region;
import org.eclipse.jface.text.hyperlink.AbstractHyperlinkDetector;
import org.eclipse.jface.text.hyperlink.IHyperlink;
import org.eclipse.lsp4j.DefinitionParams;
import org.eclipse.lsp4j.Location;

/**
 * Every word is a link. Links are found on the UI thread, so the server is asked only on a click.
 */
public final class Definitions extends AbstractHyperlinkDetector {
  static IRegion wordAt(IDocument document, int offset) {
    int start = offset;
    int end = offset;
    while (isInWord(document, start - 1)) {
      start--;
    }
    while (isInWord(document, end)) {
      end++;
    }
    return new Region(start, end - start);
  }

  private static boolean isInWord(IDocument document, int offset) {
    try {
      return Character.isJavaIdentifierPart(document.getChar(offset));
    } catch (BadLocationException outside) {
      return false;
    }
  }

  @Override
  public IHyperlink[] detectHyperlinks(ITextViewer viewer, IRegion region, boolean several) {
    IRegion word = wordAt(viewer.getDocument(), region.getOffset());
    return Plugin.documents()
        .of(viewer.getDocument())
        .filter(source -> source.isOpenCl() && word.getLength() > 0)
        .map(source -> new IHyperlink[] {new Link(source, word)})
        .orElse(null);
  }

  private record Link(Source source, IRegion word) implements IHyperlink {
    @Override
    public void open() {
      var params = new DefinitionParams(source.id(), source.position(word.getOffset()));
      Work.start(
          getHyperlinkText(),
          monitor -> {
            var found =
                Plugin.server().await(server -> server.documents().definition(params), monitor);
            List<? extends Location> places =
                found != null && found.isLeft() ? found.getLeft() : List.of();
            Plugin.onUi(() -> show(places));
          });
    }

    private static void show(List<? extends Location> places) {
      if (places.isEmpty()) {
        var editor = Plugin.page().getActiveEditor();
        if (editor != null) {
          var status = editor.getEditorSite().getActionBars().getStatusLineManager();
          status.setMessage("This name has no definition in the sources.");
        }
        return;
      }
      Places.open(Places.pathOf(places.get(0).getUri()))
          .ifPresent(editor -> Places.select(editor, places.get(0).getRange()));
    }

    @Override
    public IRegion getHyperlinkRegion() {
      return word;
    }

    @Override
    public String getHyperlinkText() {
      return "Open Definition";
    }

    @Override
    public String getTypeLabel() {
      return null;
    }
  }
}
