package clscope.driver;

import static clscope.driver.Ide.idle;
import static clscope.driver.Ide.menu;
import static clscope.driver.Ide.prints;
import static clscope.driver.Ide.reportShows;
import static clscope.driver.Screen.check;
import static clscope.driver.Screen.sees;
import static clscope.driver.Screen.ui;

import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.core.resources.IFile;

/** The path of docs/tutorial.md. */
final class Tutorial {
  private Tutorial() {}

  static void capture() throws Exception {
    prints(() -> Ide.explorerMenu("denoise.py", "Profile As", "OpenCL Application"), "bilateral");
    reportShows("bilateral");
    Screen.shoot("trace");
    sees(() -> Ide.report("document.querySelector('.banner button').click() ?? 'done'"), "done");
    sees(() -> Ide.page().getActiveEditor().getTitle(), "bilateral.clrun.json");
  }

  static void profile() throws Exception {
    IFile runFile = ui(() -> Ide.editor().getEditorInput().getAdapter(IFile.class));
    Ide.open(runFile.getParent().getProjectRelativePath() + "/bilateral.cl");
    Ide.moveTo("int x");
    prints(() -> menu("Profile As", "OpenCL Kernel"), "is as expected");
    reportShows("special functions");
    idle();
  }

  static void change() throws Exception {
    String[] edits = Files.readString(Path.of(System.getProperty("out"), "edits")).split("\0");
    for (int i = 0; i < edits.length; i += 2) {
      Ide.replace(edits[i], edits[i + 1]);
    }
    prints(() -> menu("Profile As", "OpenCL Kernel"), "is as expected");
    idle();
    String said = prints(() -> menu("OpenCL", "Compare with Previous"), "specialOperations");
    check(said.contains("6,021,120"), said);
    reportShows("Speed-up");
  }

  static void checkAndTune() throws Exception {
    prints(() -> menu("OpenCL", "Sanitize"), "No faults");
    prints(() -> menu("OpenCL", "Tune"), "Best:");
    reportShows("Tune bilateral");
  }
}
