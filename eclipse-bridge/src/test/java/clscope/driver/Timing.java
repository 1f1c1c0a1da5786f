package clscope.driver;

import static clscope.driver.Ide.document;
import static clscope.driver.Ide.editor;
import static clscope.driver.Screen.ui;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.eclipse.core.resources.IResource;

/**
 * For the benchmark: leaves a line of milliseconds for each file in the project's folder "timed".
 */
final class Timing {
  private Timing() {}

  static void typing() throws Exception {
    List<String> lines = new ArrayList<>();
    for (IResource file : Ide.project().getFolder("timed").members()) {
      if (file.getName().endsWith(".cl")) {
        Ide.open("timed/" + file.getName());
        for (int round = 0; round < 11; round++) {
          lines.add(file.getName() + " " + typeAnError());
        }
      }
    }
    Files.write(Path.of(System.getProperty("out"), "typing"), lines);
  }

  /** How long the edit held the UI thread, and how long until it had a marker. */
  private static String typeAnError() throws Exception {
    int at = ui(() -> Ide.text().lastIndexOf('}'));
    Screen.act(() -> editor().selectAndReveal(at, 0));
    long start = System.nanoTime();
    long held =
        ui(() -> {
          long before = System.nanoTime();
          document().replace(at, 0, "typo;");
          return System.nanoTime() - before;
        });
    while (!Ide.problems().toString().contains("'typo'")) {
      Screen.check(System.nanoTime() - start < TimeUnit.MINUTES.toNanos(1), "no marker");
      Thread.sleep(2);
    }
    long marked = System.nanoTime() - start;
    Ide.replace("typo;", "");
    Screen.until(Ide::problems, found -> !found.toString().contains("'typo'"));
    return held / 1e6 + " " + marked / 1e6;
  }
}
