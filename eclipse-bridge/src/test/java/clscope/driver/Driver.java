package clscope.driver;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.ui.IStartup;
import org.eclipse.ui.PlatformUI;

/**
 * Takes the steps that the property {@code steps} names, as Class.method, until one fails, and
 * closes Eclipse. Each leaves a screenshot and a verdict in the folder {@code out}. The steps know
 * the plug-in only as a user does.
 */
public final class Driver implements IStartup {
  @Override
  public void earlyStartup() {
    new Thread(Driver::takeSteps, "driver").start();
  }

  private static void takeSteps() {
    try {
      for (String step : System.getProperty("steps").split(",")) {
        long start = System.nanoTime();
        String verdict = take(step);
        System.out.printf("%s: %d ms%n", step, (System.nanoTime() - start) / 1_000_000);
        Screen.shoot(step);
        Files.writeString(Path.of(System.getProperty("out"), step + ".txt"), verdict);
        if (!verdict.equals("passed") && !Boolean.getBoolean("keepGoing")) {
          break;
        }
        Screen.closePopups();
      }
    } catch (Exception e) {
      e.printStackTrace();
    } finally {
      Screen.later(() -> {
        Ide.page().closeAllEditors(false);
        PlatformUI.getWorkbench().close();
      });
    }
  }

  private static String take(String step) {
    String[] names = step.split("\\.");
    try {
      Class.forName("clscope.driver." + names[0]).getDeclaredMethod(names[1]).invoke(null);
      return "passed";
    } catch (ReflectiveOperationException e) {
      StringWriter trace = new StringWriter();
      (e.getCause() == null ? e : e.getCause()).printStackTrace(new PrintWriter(trace));
      return trace.toString();
    }
  }
}
