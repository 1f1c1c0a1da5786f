package clscope.eclipse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.ui.console.ConsolePlugin;
import org.eclipse.ui.console.IConsole;
import org.eclipse.ui.console.IConsoleConstants;
import org.eclipse.ui.console.IConsoleManager;
import org.eclipse.ui.console.IConsolePageParticipant;
import org.eclipse.ui.console.IHyperlink;
import org.eclipse.ui.console.IPatternMatchListener;
import org.eclipse.ui.console.MessageConsole;
import org.eclipse.ui.console.MessageConsoleStream;
import org.eclipse.ui.console.PatternMatchEvent;
import org.eclipse.ui.console.TextConsole;
import org.eclipse.ui.menus.CommandContributionItem;
import org.eclipse.ui.menus.CommandContributionItemParameter;
import org.eclipse.ui.part.IPageBookViewPage;

/** The plug-in's page of the Console view. Any thread may print. */
public final class Console {
  private static final Pattern PLACE =
      Pattern.compile("^ *(/.+?):(\\d{1,9}):(\\d{1,9})", Pattern.MULTILINE);
  private static MessageConsole console;

  private Console() {}

  public static void print(String text) {
    try (MessageConsoleStream stream = console().newMessageStream()) {
      stream.print(text);
    } catch (IOException e) {
      Plugin.get().getLog().error("Could not print to the Console", e);
    }
    ConsolePlugin.getDefault().getConsoleManager().showConsoleView(console());
  }

  public static void show(Failure failure) {
    print(failure.text().stripTrailing() + "\n");
  }

  private static synchronized MessageConsole console() {
    if (console == null) {
      console = new MessageConsole("OpenCL", Plugin.ID, Plugin.icon(), "UTF-8", true);
      console.setWaterMarks(1_000_000, 2_000_000);
      console.addPatternMatchListener(new Links());
    }
    IConsoleManager manager = ConsolePlugin.getDefault().getConsoleManager();
    manager.addConsoles(new IConsole[] {console});
    return console;
  }

  /** Adds Stop and Trace Snapshot to the page. */
  public static final class Buttons implements IConsolePageParticipant {
    @Override
    public void init(IPageBookViewPage page, IConsole owner) {
      for (String command : List.of(".stop", ".snapshot")) {
        var button =
            new CommandContributionItemParameter(
                page.getSite(), null, Plugin.ID + command, CommandContributionItem.STYLE_PUSH);
        page.getSite()
            .getActionBars()
            .getToolBarManager()
            .appendToGroup(IConsoleConstants.LAUNCH_GROUP, new CommandContributionItem(button));
      }
    }

    @Override
    public <T> T getAdapter(Class<T> adapter) {
      return null;
    }

    @Override
    public void activated() {}

    @Override
    public void deactivated() {}

    @Override
    public void dispose() {}
  }

  private record Link(Path file, int line, int column) implements IHyperlink {
    @Override
    public void linkActivated() {
      Places.open(file, line, column);
    }

    @Override
    public void linkEntered() {}

    @Override
    public void linkExited() {}
  }

  private static final class Links implements IPatternMatchListener {
    @Override
    public void matchFound(PatternMatchEvent event) {
      TextConsole page = (TextConsole) event.getSource();
      try {
        Matcher place = PLACE.matcher(page.getDocument().get(event.getOffset(), event.getLength()));
        if (place.matches()) {
          int line = Integer.parseInt(place.group(2));
          var link = new Link(Path.of(place.group(1)), line, Integer.parseInt(place.group(3)));
          page.addHyperlink(link, event.getOffset() + place.start(1), place.end() - place.start(1));
        }
      } catch (BadLocationException clearedMeanwhile) {
        return;
      }
    }

    @Override
    public String getPattern() {
      return PLACE.pattern();
    }

    @Override
    public int getCompilerFlags() {
      return PLACE.flags();
    }

    @Override
    public String getLineQualifier() {
      return null;
    }

    @Override
    public void connect(TextConsole owner) {}

    @Override
    public void disconnect() {}
  }
}
