package clscope.eclipse.launch;

import java.util.List;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.ui.AbstractLaunchConfigurationTabGroup;
import org.eclipse.debug.ui.CommonTab;
import org.eclipse.debug.ui.EnvironmentTab;
import org.eclipse.debug.ui.ILaunchConfigurationDialog;
import org.eclipse.swt.widgets.Composite;

/** The tabs of an OpenCL Application launch. */
public final class ApplicationTabs extends AbstractLaunchConfigurationTabGroup {
  @Override
  public void createTabs(ILaunchConfigurationDialog dialog, String mode) {
    setTabs(new Main(), new EnvironmentTab(), new CommonTab());
  }

  private static final class Main extends FormTab {
    @Override
    void createFields(Composite form) {
      addCombo(form, "imported", "C/C++ &launch:", 3)
          .setToolTipText("Takes the program, arguments, environment and folder from this launch");
      addFile(form, "program", "&Program:");
      addText(form, "arguments", "&Arguments:", 3);
      addText(form, "folder", "Working &folder:", 3).setMessage("the project's");
      addCombo(form, "target", "&Target:", 3);
      suggest(
          "imported",
          monitor ->
              Settings.all(Application.CDT_TYPE).stream()
                  .map(ILaunchConfiguration::getName)
                  .toList());
    }

    @Override
    void changed() {
      for (String field : List.of("program", "arguments", "folder")) {
        control(field).setEnabled(get("imported").isEmpty());
      }
    }

    @Override
    public boolean isValid(ILaunchConfiguration configuration) {
      boolean named = !(get("imported") + get("program")).isBlank();
      setErrorMessage(named ? null : "Choose a C/C++ Application launch, or a program.");
      return named;
    }
  }
}
