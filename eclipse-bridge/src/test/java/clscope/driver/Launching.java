package clscope.driver;

import static clscope.driver.Ide.editor;
import static clscope.driver.Ide.idle;
import static clscope.driver.Ide.menu;
import static clscope.driver.Ide.moveTo;
import static clscope.driver.Ide.open;
import static clscope.driver.Ide.page;
import static clscope.driver.Ide.prints;
import static clscope.driver.Ide.replace;
import static clscope.driver.Ide.report;
import static clscope.driver.Ide.reportShows;
import static clscope.driver.Ide.widget;
import static clscope.driver.Screen.act;
import static clscope.driver.Screen.after;
import static clscope.driver.Screen.check;
import static clscope.driver.Screen.click;
import static clscope.driver.Screen.display;
import static clscope.driver.Screen.find;
import static clscope.driver.Screen.press;
import static clscope.driver.Screen.push;
import static clscope.driver.Screen.pushTool;
import static clscope.driver.Screen.retry;
import static clscope.driver.Screen.row;
import static clscope.driver.Screen.sees;
import static clscope.driver.Screen.shoot;
import static clscope.driver.Screen.ui;
import static clscope.driver.Screen.until;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.core.ILaunchManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Table;
import org.eclipse.swt.widgets.Text;

/** Running kernels and tracing applications. */
final class Launching {
  private Launching() {}

  static void runFromLens() throws Exception {
    openAtScale();
    int line = 3;
    int before = ui(Ide::console).length();
    retry(
        () -> {
          until(() -> widget().getLineVerticalIndent(line), height -> height > 0);
          click(
              ui(() ->
                  widget()
                      .toDisplay(widget().getLeftMargin() + 10, widget().getLinePixel(line) + 8)));
        },
        () -> Ide.console().substring(before),
        "== Run");
    String said = sees(() -> Ide.console().substring(before), "Outputs");
    check(said.contains("== Run scale") && said.contains("measured by the device"), said);
    idle();
  }

  static void profile() throws Exception {
    openAtScale();
    menu("Profile As", "OpenCL Kernel");
    reportShows("Profile scale");
    reportShows("1,048,576");
    sees(Ide::annotations, "1,048,576 executions");
    idle();
    shoot("profile");
    sees(
        () ->
            report("document.querySelector('button[title$=\"scale.cl:9\"]').click() ?? 'clicked'"),
        "clicked");
    sees(Ide::cursor, "scale.cl:9");
  }

  static void compare() throws Exception {
    openAtScale();
    replace("step < STEPS", "step < 2 * STEPS");
    prints(() -> menu("Run As", "OpenCL Kernel"), "Outputs");
    idle();
    prints(() -> menu("OpenCL", "Compare with Previous"), "values");
    reportShows("Compare");
    menu("OpenCL", "Clear Heat");
    until(Ide::annotations, found -> !found.toString().contains("executions"));
  }

  static void buildAndAnalyze() throws Exception {
    prints(() -> Ide.explorerMenu("kernels/scale.cl", "OpenCL", "Build"), "collide");
    idle();
    openAtScale();
    prints(() -> menu("OpenCL", "Analyze"), "collide");
    reportShows("collide");
  }

  static void buildFailure() throws Exception {
    openAtScale();
    replace("* factor", "* nothing");
    String said = prints(() -> menu("Run As", "OpenCL Kernel"), "fix:");
    check(said.contains("scale.cl:7:31: error: use of undeclared identifier 'nothing'"), said);
  }

  static void sanitize() throws Exception {
    open("kernels/scale.cl");
    moveTo("total[0]");
    String said = prints(() -> menu("OpenCL", "Sanitize"), "data-race");
    check(said.contains("== Sanitize collide") && said.contains("scale.cl:15"), said);
    reportShows("data-race");
    sees(Ide::problems, "scale.cl:15:");
  }

  static void launchDialog() throws Exception {
    openAtScale();
    menu("OpenCL", "Edit Launch…");
    Text global = after("Global size:", Text.class);
    sees(global::getMessage, "65536");
    Combo kernels = after("Kernel:", Combo.class);
    sees(() -> List.of(kernels.getItems()), "[scale, collide]");
    act(() -> global.setText("8"));
    Table table =
        find(
            Table.class,
            each -> each.getItemCount() == 2 && each.getItem(1).getText(1).startsWith("8:"));
    Rectangle cell = ui(() -> display().map(table, null, table.getItem(0).getBounds(1)));
    click(new Point(cell.x + 40, cell.y + cell.height / 2));
    Text editor = find(Text.class, each -> each.getParent() == table);
    act(() -> editor.setText("2.5"));
    press("Return");
    sees(() -> table.getItem(0).getText(1), "2.5");
    find(Text.class, each -> each.getText().startsWith("scale will run on"));
    shoot("dialog");

    push("Save as Run File…");
    push("OK");
    Text source = after("File:", Text.class);
    sees(source::getText, "scale.clrun.json");
    until(global::getMessage, "8"::equals);
    check(Ide.project().getFile("kernels/scale.clrun.json").exists(), "the workspace lacks it");
    String said = prints(() -> push("Run"), "Outputs");
    check(said.contains("global 8,") && !said.contains("Assumed"), said);
  }

  static void tune() throws Exception {
    openAtScale();
    prints(() -> menu("OpenCL", "Tune"), "variants");
    reportShows("Tune");
  }

  static void remoteTarget() throws Exception {
    ui(() -> page().showView("clscope.eclipse.devices"));
    var board = row("board");
    Event expansion = new Event();
    expansion.item = board;
    act(() -> board.getParent().notifyListeners(SWT.Expand, expansion));
    sees(() -> board.getItem(0).getText(), "basic");

    openAtScale();
    menu("OpenCL", "Edit Launch…");
    Combo targets = after("Target:", Combo.class);
    sees(() -> List.of(targets.getItems()), "board");
    act(() -> targets.setText("board"));
    push("Check Launch");
    find(Text.class, each -> each.getText().startsWith("scale will run on basic"));
    prints(() -> push("Run"), "scale on basic");
    idle();
  }

  static void stop() throws Exception {
    open("kernels/spin.cl");
    prints(() -> menu("Run As", "OpenCL Kernel"), "== Run spin");
    prints(() -> pushTool("Stop OpenCL Work"), "Stopped.");
    idle();
  }

  static void sharedLaunchCannotChooseACommand() throws Exception {
    Path trace = Path.of(System.getProperty("out"), "launcher ran");
    var launch = newLaunch("clscope.eclipse.kernel", "shared");
    launch.setAttribute("clscope.eclipse.source", "${workspace_loc:/demo/kernels/spin.cl}");
    launch.setAttribute("clscope.eclipse.target", "exec:touch '" + trace + "'");
    launch.setContainer(Ide.project());
    var saved = launch.doSave();
    prints(() -> saved.launch("run", null), "may only name a target");
    check(!Files.exists(trace), trace);
    saved.delete();
  }

  static void traceAndCapture() throws Exception {
    cdtLaunch("\"two words\"");
    openAtScale();
    prints(() -> menu("Profile As", "OpenCL Application"), "clSetKernelArg");
    Path seen = Path.of(System.getProperty("project"), "include/seen.txt");
    check(Files.readString(seen).startsWith("demo[two words]"), Files.readString(seen));
    reportShows("of 1 kernel");
    shoot("trace");

    act(() -> report("window.clscopeShowTimeline = found => window.zoomed = found.toNs"));
    act(() -> report("window.clscopeTimeline(0, 12345)"));
    sees(() -> report("window.zoomed"), "12345");
    sees(
        () -> report("document.querySelector('button[title*=\"run file\"]').click() ?? 'clicked'"),
        "clicked");
    sees(Ide::cursor, ".clrun.json");
    prints(() -> menu("Run As", "OpenCL Kernel"), "is as expected");
  }

  static void snapshotAndStop() throws Exception {
    cdtLaunch("stay");
    openAtScale();
    menu("Profile As", "OpenCL Application");
    sees(
        () -> Files.readString(Path.of(System.getProperty("project"), "include/seen.txt")), "stay");
    prints(() -> pushTool("Trace Snapshot"), "still running");
    String said = prints(() -> pushTool("Stop OpenCL Work"), "global 64");
    check(said.contains("Stopped."), said);
    reportShows("ended with");
    idle();
  }

  static void reportWithoutBrowserWidget() throws Exception {
    openAtScale();
    prints(() -> menu("OpenCL", "Analyze"), "The report is in");
    find(Text.class, each -> each.getText().contains("Install WebKitGTK"));
    Path opened = Path.of(System.getProperty("out"), "opened");
    sees(() -> Files.exists(opened) ? Files.readString(opened) : "", "report.html");
  }

  private static void openAtScale() throws Exception {
    open("kernels/scale.cl");
    moveTo("size_t");
  }

  private static void cdtLaunch(String arguments) throws Exception {
    var launch = newLaunch("org.eclipse.cdt.launch.applicationLaunchType", "demo Debug");
    launch.setAttribute("org.eclipse.cdt.launch.PROJECT_ATTR", "demo");
    launch.setAttribute("org.eclipse.cdt.launch.PROGRAM_NAME", "Debug/app");
    launch.setAttribute("org.eclipse.cdt.launch.PROGRAM_ARGUMENTS", arguments);
    launch.setAttribute(
        "org.eclipse.cdt.launch.WORKING_DIRECTORY", "${workspace_loc:demo}/include");
    launch.setAttribute(
        ILaunchManager.ATTR_ENVIRONMENT_VARIABLES, Map.of("GREETING", "${project_name:demo}"));
    launch.doSave();
  }

  private static ILaunchConfigurationWorkingCopy newLaunch(String type, String name)
      throws Exception {
    return DebugPlugin.getDefault()
        .getLaunchManager()
        .getLaunchConfigurationType(type)
        .newInstance(null, name);
  }
}
