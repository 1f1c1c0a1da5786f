package clscope.eclipse.launch;

import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Plugin;
import clscope.eclipse.Work;
import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.ui.AbstractLaunchConfigurationTab;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Text;

/** A tab of labelled fields, each of which edits the attribute of its name. */
abstract class FormTab extends AbstractLaunchConfigurationTab {
  private final Map<String, Control> fields = new LinkedHashMap<>();
  private boolean loading;

  abstract void createFields(Composite form);

  /** After the fields were filled from a configuration, and after each edit. */
  abstract void changed();

  @Override
  public String getName() {
    return "Main";
  }

  @Override
  public void createControl(Composite parent) {
    Composite form = new Composite(parent, SWT.NONE);
    GridLayoutFactory.swtDefaults().numColumns(4).applyTo(form);
    setControl(form);
    createFields(form);
  }

  @Override
  public void setDefaults(ILaunchConfigurationWorkingCopy configuration) {}

  @Override
  public void initializeFrom(ILaunchConfiguration configuration) {
    loading = true;
    try {
      load(new Settings(configuration));
    } catch (CoreException e) {
      setErrorMessage(e.getMessage());
    }
    loading = false;
    changed();
    suggest(
        "target", monitor -> names(Plugin.server().call("targets", Json.of(), monitor), "targets"));
  }

  void load(Settings settings) throws CoreException {
    for (String field : fields.keySet()) {
      set(field, settings.text(field));
    }
  }

  @Override
  public void performApply(ILaunchConfigurationWorkingCopy configuration) {
    for (String field : fields.keySet()) {
      configuration.setAttribute(Settings.key(field), get(field).isEmpty() ? null : get(field));
    }
  }

  Text addText(Composite form, String field, String label, int columns) {
    new Label(form, SWT.NONE).setText(label);
    return add(field, new Text(form, SWT.BORDER), columns);
  }

  Combo addCombo(Composite form, String field, String label, int columns) {
    new Label(form, SWT.NONE).setText(label);
    return add(field, new Combo(form, SWT.DROP_DOWN), columns);
  }

  void addFile(Composite form, String field, String label) {
    new Label(form, SWT.NONE).setText(label);
    add(field, new Text(form, SWT.BORDER), 2);
    createPushButton(form, "&Browse…", null)
        .addListener(
            SWT.Selection,
            event -> {
              String chosen = new FileDialog(getShell()).open();
              if (chosen != null) {
                set(field, Settings.portable(Path.of(chosen)));
              }
            });
  }

  Control control(String field) {
    return fields.get(field);
  }

  String get(String field) {
    return control(field) instanceof Combo combo
        ? combo.getText()
        : ((Text) control(field)).getText();
  }

  void set(String field, String value) {
    if (control(field) instanceof Combo combo) {
      combo.setText(value);
    } else {
      ((Text) control(field)).setText(value);
    }
  }

  void edited() {
    if (!loading) {
      updateLaunchConfigurationDialog();
      changed();
    }
  }

  /** Fetches something for the tab, off the UI thread. */
  interface Query<T> {
    T get(IProgressMonitor monitor) throws Failure, CoreException;
  }

  /** Calls back on the UI thread, with the answer or the failure, unless the job was cancelled. */
  <T> Job fetch(Query<T> query, Consumer<T> onAnswer, Consumer<Failure> onFailure) {
    return Work.start(
        "Read the OpenCL launch",
        monitor -> {
          Runnable outcome;
          try {
            T answer = query.get(monitor);
            outcome = () -> onAnswer.accept(answer);
          } catch (Failure failure) {
            outcome = () -> onFailure.accept(failure);
          }
          Runnable report = outcome;
          if (!monitor.isCanceled()) {
            Plugin.onUi(() -> {
              if (!getControl().isDisposed()) {
                report.run();
              }
            });
          }
        });
  }

  /** Fills a combo's list. Without one it still takes text, so a failure is not worth showing. */
  Job suggest(String field, Query<List<String>> query) {
    return fetch(
        query,
        items -> {
          Combo combo = (Combo) control(field);
          if (!items.equals(List.of(combo.getItems()))) {
            String typed = combo.getText();
            var cursor = combo.getSelection();
            loading = true;
            combo.setItems(items.toArray(String[]::new));
            combo.setText(typed);
            combo.setSelection(cursor);
            loading = false;
          }
        },
        failure -> {});
  }

  static List<String> names(JsonObject object, String list) {
    return Json.objects(object, list).stream().map(each -> Json.text(each, "name")).toList();
  }

  private <T extends Control> T add(String field, T control, int columns) {
    GridDataFactory.fillDefaults()
        .align(SWT.FILL, SWT.CENTER)
        .grab(true, false)
        .span(columns, 1)
        .hint(100, SWT.DEFAULT)
        .applyTo(control);
    control.addListener(SWT.Modify, event -> edited());
    fields.put(field, control);
    return control;
  }
}
