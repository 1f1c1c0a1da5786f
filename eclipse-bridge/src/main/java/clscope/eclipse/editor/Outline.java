package clscope.eclipse.editor;

import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import clscope.eclipse.views.Branches;
import java.util.List;
import org.eclipse.core.runtime.IAdapterFactory;
import org.eclipse.jface.viewers.LabelProvider;
import org.eclipse.jface.viewers.SelectionChangedEvent;
import org.eclipse.lsp4j.DocumentSymbol;
import org.eclipse.lsp4j.DocumentSymbolParams;
import org.eclipse.lsp4j.jsonrpc.messages.Either;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.IPropertyListener;
import org.eclipse.ui.texteditor.ITextEditor;
import org.eclipse.ui.views.contentoutline.ContentOutlinePage;
import org.eclipse.ui.views.contentoutline.IContentOutlinePage;

/** The Outline view's page for an OpenCL editor. */
public final class Outline extends ContentOutlinePage {
  private final ITextEditor editor;
  private final Follower follower = new Follower(this::update);
  private final IPropertyListener inputListener = (part, property) -> followEditor();

  /** How the Outline view finds the page. */
  public static final class Factory implements IAdapterFactory {
    @Override
    public <T> T getAdapter(Object part, Class<T> type) {
      return part instanceof ITextEditor editor && SourceTester.isSource(editor.getEditorInput())
          ? type.cast(new Outline(editor))
          : null;
    }

    @Override
    public Class<?>[] getAdapterList() {
      return new Class<?>[] {IContentOutlinePage.class};
    }
  }

  private Outline(ITextEditor editor) {
    this.editor = editor;
  }

  @Override
  public void createControl(Composite parent) {
    super.createControl(parent);
    getTreeViewer()
        .setContentProvider(new Branches<>(DocumentSymbol.class, DocumentSymbol::getChildren));
    getTreeViewer().setLabelProvider(LabelProvider.createTextProvider(Outline::label));
    editor.addPropertyListener(inputListener);
    followEditor();
  }

  @Override
  public void selectionChanged(SelectionChangedEvent event) {
    // A refresh also reports a selection, and must not move the cursor of someone typing.
    if (getControl().isFocusControl()
        && event.getStructuredSelection().getFirstElement() instanceof DocumentSymbol symbol) {
      Places.select(editor, symbol.getSelectionRange());
    }
  }

  @Override
  public void dispose() {
    editor.removePropertyListener(inputListener);
    follower.follow(null);
    super.dispose();
  }

  private void followEditor() {
    follower.follow(Places.documentOf(editor));
  }

  private void update(Source source) {
    int version = source.version();
    Plugin.server()
        .ask(server -> server.documents().documentSymbol(new DocumentSymbolParams(source.id())))
        .thenApply(found -> found.stream().map(Either::getRight).toList())
        .thenAccept(symbols -> follower.ifCurrent(version, () -> show(symbols)));
  }

  private void show(List<DocumentSymbol> symbols) {
    if (!getControl().isDisposed() && !symbols.equals(getTreeViewer().getInput())) {
      getTreeViewer().setInput(symbols);
    }
  }

  private static String label(Object item) {
    DocumentSymbol symbol = (DocumentSymbol) item;
    boolean bare = symbol.getDetail() == null || symbol.getDetail().isEmpty();
    return symbol.getName() + (bare ? "" : " : " + symbol.getDetail());
  }
}
