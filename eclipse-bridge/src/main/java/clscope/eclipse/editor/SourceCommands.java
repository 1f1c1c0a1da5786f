package clscope.eclipse.editor;

import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import clscope.eclipse.Work;
import java.util.List;
import java.util.Map;
import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.jface.dialogs.InputDialog;
import org.eclipse.jface.preference.IPreferenceStore;
import org.eclipse.jface.text.IRegion;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.jface.window.Window;
import org.eclipse.lsp4j.DocumentFormattingParams;
import org.eclipse.lsp4j.DocumentRangeFormattingParams;
import org.eclipse.lsp4j.FormattingOptions;
import org.eclipse.lsp4j.Range;
import org.eclipse.lsp4j.RenameParams;
import org.eclipse.lsp4j.TextEdit;
import org.eclipse.lsp4j.WorkspaceEdit;
import org.eclipse.ui.editors.text.EditorsUI;
import org.eclipse.ui.handlers.HandlerUtil;
import org.eclipse.ui.texteditor.AbstractDecoratedTextEditorPreferenceConstants;
import org.eclipse.ui.texteditor.ITextEditor;

/** Format and Rename. */
public final class SourceCommands extends AbstractHandler {
  @Override
  public Object execute(ExecutionEvent event) {
    ITextEditor editor = Adapters.adapt(HandlerUtil.getActiveEditor(event), ITextEditor.class);
    Source source =
        editor == null ? null : Plugin.documents().of(Places.documentOf(editor)).orElse(null);
    if (source != null) {
      var selection = (ITextSelection) editor.getSelectionProvider().getSelection();
      if (event.getCommand().getId().endsWith(".format")) {
        format(source, selection);
      } else {
        rename(source, selection.getOffset());
      }
    }
    return null;
  }

  private static void format(Source source, ITextSelection selection) {
    IPreferenceStore settings = EditorsUI.getPreferenceStore();
    var options =
        new FormattingOptions(
            settings.getInt(AbstractDecoratedTextEditorPreferenceConstants.EDITOR_TAB_WIDTH),
            settings.getBoolean(
                AbstractDecoratedTextEditorPreferenceConstants.EDITOR_SPACES_FOR_TABS));
    int version = source.version();
    int start = selection.getOffset();
    var range = new Range(source.position(start), source.position(start + selection.getLength()));
    var whole = new DocumentFormattingParams(source.id(), options);
    var part = new DocumentRangeFormattingParams(source.id(), options, range);
    Work.start(
        "Format " + source.path().getFileName(),
        monitor -> {
          List<? extends TextEdit> edits =
              Plugin.server()
                  .await(
                      server ->
                          selection.getLength() == 0
                              ? server.documents().formatting(whole)
                              : server.documents().rangeFormatting(part),
                      monitor);
          Plugin.onUi(() -> Edits.apply(source, version, Map.of(source.uri(), List.copyOf(edits))));
        });
  }

  private static void rename(Source source, int offset) {
    IRegion word = Definitions.wordAt(source.document(), offset);
    String name =
        source.document().get().substring(word.getOffset(), word.getOffset() + word.getLength());
    var dialog = new InputDialog(null, "Rename", "New name:", name, null);
    if (dialog.open() != Window.OK) {
      return;
    }
    int version = source.version();
    var params = new RenameParams(source.id(), source.position(offset), dialog.getValue());
    Work.start(
        "Rename " + name,
        monitor -> {
          WorkspaceEdit edit =
              Plugin.server().await(server -> server.documents().rename(params), monitor);
          Plugin.onUi(() -> Edits.apply(source, version, edit.getChanges()));
        });
  }
}
