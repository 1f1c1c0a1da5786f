package clscope.eclipse.launch;

import clscope.eclipse.Failure;
import clscope.eclipse.Json;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.jface.dialogs.InputDialog;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.window.Window;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Text;

/**
 * Edits what overrides a run file, or what the server would assume. The server's plan of the whole
 * launch shows in grey wherever a field is empty.
 */
final class KernelTab extends FormTab {
  private static final int PAUSE_MS = 400;

  private final List<Job> jobs = new ArrayList<>();
  private final Runnable planIfHarmless = this::planIfHarmless;
  private ILaunchConfiguration edited;
  private ArgumentTable arguments;
  private Text status;

  @Override
  void createFields(Composite form) {
    addFile(form, "source", "&File:");
    addCombo(form, "kernel", "&Kernel:", 1);
    addText(form, "sweep", "S&weep:", 1).setMessage("for Tune: TILE=8,16 W=1,2");
    addCombo(form, "target", "&Target:", 1);
    addCombo(form, "device", "&Device:", 1);
    addText(form, "global", "&Global size:", 1);
    addText(form, "local", "&Local size:", 1);
    arguments = new ArgumentTable(form, this::edited);
    status = new Text(form, SWT.MULTI | SWT.WRAP | SWT.READ_ONLY);
    GridDataFactory.fillDefaults().span(3, 1).hint(200, 70).applyTo(status);
    Composite buttons = new Composite(form, SWT.NONE);
    GridLayoutFactory.fillDefaults().applyTo(buttons);
    createPushButton(buttons, "&Check Launch", null).addListener(SWT.Selection, event -> plan());
    createPushButton(buttons, "Save as Ru&n File…", null)
        .addListener(SWT.Selection, event -> save());
  }

  @Override
  void load(Settings settings) throws CoreException {
    super.load(settings);
    edited = settings.configuration();
    arguments.setGiven(settings.arguments());
    show(new JsonObject());
  }

  @Override
  public void performApply(ILaunchConfigurationWorkingCopy configuration) {
    super.performApply(configuration);
    Map<String, String> given = arguments.given();
    configuration.setAttribute(Settings.key("args"), given.isEmpty() ? null : given);
  }

  @Override
  public boolean isValid(ILaunchConfiguration configuration) {
    try {
      new Settings(configuration).launch();
      new Settings(configuration).sweep();
      setErrorMessage(null);
    } catch (Failure | CoreException e) {
      setErrorMessage(Failure.of("read the launch configuration", e).summary());
    }
    return getErrorMessage() == null;
  }

  @Override
  void changed() {
    jobs.forEach(Job::cancel);
    getControl().getDisplay().timerExec(PAUSE_MS, planIfHarmless);
  }

  @Override
  public void dispose() {
    jobs.forEach(Job::cancel);
  }

  /**
   * Planning may launch the kernel: not for a half-typed target, nor a stranger's configuration.
   */
  private void planIfHarmless() {
    if (getControl().isDisposed()) {
      return;
    }
    if (edited.isLocal() && List.of("", "local").contains(get("target"))) {
      plan();
    } else {
      status.setText("Check Launch asks the target for its devices and the kernel's arguments.");
    }
  }

  private void plan() {
    Settings settings = current();
    jobs.forEach(Job::cancel);
    jobs.clear();
    status.setText("Checking the launch…");
    jobs.add(
        fetch(
            monitor -> Plugin.server().call("plan", settings.launch(), monitor),
            this::show,
            this::show));
    jobs.add(suggest("device", monitor -> devices(settings, monitor)));
    jobs.add(
        suggest(
            "kernel",
            monitor ->
                Kernel.in(settings.source(), monitor).values().stream()
                    .map(Kernel::name)
                    .toList()));
  }

  private static List<String> devices(Settings settings, IProgressMonitor monitor)
      throws Failure, CoreException {
    JsonObject found =
        Plugin.server().call("devices", Json.of("target", settings.target()), monitor);
    return Json.objects(found, "platforms").stream()
        .flatMap(platform -> names(platform, "devices").stream())
        .toList();
  }

  private void show(JsonObject plan) {
    JsonObject launch = Json.object(plan, "launch");
    for (String field : List.of("global", "local")) {
      ((Text) control(field)).setMessage(Json.text(launch, field).replaceAll("[\\[\\]]", ""));
    }
    arguments.setPlanned(Json.object(launch, "args"));
    String device = Json.text(Json.object(plan, "device"), "name");
    status.setText(device.isEmpty() ? "" : Json.text(launch, "kernel") + " will run on " + device);
  }

  private void show(Failure failure) {
    status.setText(failure.summary());
  }

  private void save() {
    Settings settings = current();
    Path source;
    try {
      source = settings.source();
    } catch (Failure | CoreException e) {
      show(Failure.of("save the launch", e));
      return;
    }
    String suggested = new Kernel(source, "").label().replaceFirst("\\.cl$", "") + ".clrun.json";
    var dialog =
        new InputDialog(
            getShell(), "Save as Run File", "Name, beside the source:", suggested, null);
    if (dialog.open() != Window.OK) {
      return;
    }
    Path file = source.resolveSibling(dialog.getValue());
    String warning = file.getFileName() + " exists. Replace it, and lose any comments in it?";
    if (Files.exists(file) && !MessageDialog.openConfirm(getShell(), "Save as Run File", warning)) {
      return;
    }
    fetch(
        monitor -> {
          JsonObject params = Json.with(settings.launch(), "saveLaunch", file.toString());
          Plugin.server().call("plan", params, monitor);
          Places.refresh(file);
          return file;
        },
        this::use,
        this::show);
  }

  /** The run file now holds these, and an override would hide a later edit of it. */
  private void use(Path runFile) {
    List.of("device", "global", "local").forEach(field -> set(field, ""));
    arguments.setGiven(Map.of());
    set("source", Settings.portable(runFile));
  }

  /** A copy of the fields, which a job can read while they are edited. */
  private Settings current() {
    try {
      ILaunchConfigurationWorkingCopy copy = edited.copy(edited.getName());
      performApply(copy);
      return new Settings(copy);
    } catch (CoreException e) {
      throw new IllegalStateException(e);
    }
  }
}
