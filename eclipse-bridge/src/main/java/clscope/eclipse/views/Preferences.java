package clscope.eclipse.views;

import clscope.eclipse.Plugin;
import org.eclipse.jface.preference.FieldEditorPreferencePage;
import org.eclipse.jface.preference.FileFieldEditor;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchPreferencePage;

/** Where the server is. */
public final class Preferences extends FieldEditorPreferencePage
    implements IWorkbenchPreferencePage {
  public Preferences() {
    super(GRID);
  }

  @Override
  public void init(IWorkbench workbench) {
    setPreferenceStore(Plugin.get().getPreferenceStore());
    setDescription("The clscope program: a full path, or a name on the PATH.");
  }

  @Override
  protected void createFieldEditors() {
    addField(
        new FileFieldEditor(Plugin.SERVER_PATH, "&Server:", getFieldEditorParent()) {
          @Override
          protected boolean checkState() {
            // A bare name is no file until the PATH has been searched.
            if (getStringValue().contains("/")) {
              return super.checkState();
            }
            clearErrorMessage();
            return !getStringValue().isBlank();
          }
        });
  }
}
