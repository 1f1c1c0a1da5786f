package clscope.driver;

import static clscope.driver.Ide.idle;
import static clscope.driver.Ide.menu;
import static clscope.driver.Ide.moveTo;
import static clscope.driver.Ide.open;
import static clscope.driver.Ide.page;
import static clscope.driver.Ide.prints;
import static clscope.driver.Ide.replace;
import static clscope.driver.Ide.server;
import static clscope.driver.Screen.act;
import static clscope.driver.Screen.after;
import static clscope.driver.Screen.check;
import static clscope.driver.Screen.display;
import static clscope.driver.Screen.later;
import static clscope.driver.Screen.press;
import static clscope.driver.Screen.push;
import static clscope.driver.Screen.pushTool;
import static clscope.driver.Screen.row;
import static clscope.driver.Screen.rows;
import static clscope.driver.Screen.run;
import static clscope.driver.Screen.sees;
import static clscope.driver.Screen.shoot;
import static clscope.driver.Screen.ui;
import static clscope.driver.Screen.until;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.Platform;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.dialogs.PreferencesUtil;

/** The workspace, and the server's life. */
final class Setup {
  private Setup() {}

  static void project() throws Exception {
    var location = new org.eclipse.core.runtime.Path(System.getProperty("project") + "/.project");
    Ide.project().create(ResourcesPlugin.getWorkspace().loadProjectDescription(location), null);
    Ide.project().open(null);
    check(Ide.project().hasNature("org.eclipse.cdt.core.cnature"), "no C nature");
    act(() -> page().getWorkbenchWindow().getShell().setBounds(display().getBounds()));
  }

  static void missingServer() throws Exception {
    String said = prints(() -> open("kernels/scale.cl"), "fix:");
    check(said.contains("cannot run clscope") && said.contains("Preferences"), said);
  }

  static void preferencePage() throws Exception {
    later(() ->
        PreferencesUtil.createPreferenceDialogOn(null, "clscope.eclipse.preferences", null, null)
            .open());
    Text path = after("Server:", Text.class);
    act(() -> path.setText(System.getProperty("server")));
    push("Apply and Close");
    until(Ide::server, found -> found.isPresent());
  }

  static void cdtPerspective() throws Exception {
    String id = "org.eclipse.cdt.ui.CPerspective";
    ui(() -> PlatformUI.getWorkbench().showPerspective(id, page().getWorkbenchWindow()));
    sees(() -> List.of(page().getShowViewShortcuts()), "clscope.eclipse.report");
    check(ui(() -> page().findViewReference("clscope.eclipse.devices")) != null, "no view");
  }

  static void devices() throws Exception {
    ui(() -> page().showView("clscope.eclipse.devices"));
    sees(() -> rows().stream().map(row -> row.getText(1)).toList(), "Portable Computing Language");
    row("board");
    shoot("devices");
    prints(() -> pushTool("Diagnose"), "pthread");
    idle();
  }

  static void deadServer() throws Exception {
    open("kernels/spin.cl");
    prints(() -> menu("Run As", "OpenCL Kernel"), "== Run spin");
    String said = prints(() -> server().orElseThrow().destroyForcibly(), "fix:");
    check(said.contains("the server ended with status 137"), said);
    replace("!= -1", "!= lost");
    sees(Ide::problems, "spin.cl:3: use of undeclared identifier 'lost'");
    act(() -> page().closeEditor(page().getActiveEditor(), false));
    until(Ide::problems, found -> !found.toString().contains("spin.cl"));
  }

  static void frozenServer() throws Exception {
    open("kernels/scale.cl");
    String pid = "" + server().orElseThrow().pid();
    run("kill", "-STOP", pid);
    try {
      // More than a pipe holds.
      replace("// The header", "// Padding\n".repeat(10_000) + "// The header");
      moveTo("decay(value)");
      for (String key : List.of("F3", "ctrl+shift+f", "ctrl+1", "Escape", "z")) {
        press(key);
      }
      sees(Ide::text, "dzecay");
      pushTool("Stop OpenCL Work");
      idle();
    } finally {
      run("kill", "-CONT", pid);
    }
    sees(Ide::problems, "scale.cl:10009:");
    open("kernels/scale.cl");
  }

  static void cleanLog() throws Exception {
    Path file = Platform.getLogFileLocation().toFile().toPath();
    for (String entry :
        Files.exists(file) ? Files.readString(file).split("!ENTRY") : new String[0]) {
      check(!entry.contains("clscope.eclipse") || entry.contains("!SESSION"), entry);
    }
  }
}
