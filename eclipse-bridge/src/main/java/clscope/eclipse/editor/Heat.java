package clscope.eclipse.editor;

import clscope.eclipse.Markers;
import clscope.eclipse.Places;
import clscope.eclipse.Plugin;
import clscope.eclipse.Source;
import com.google.gson.JsonObject;
import java.util.List;
import java.util.Locale;
import org.eclipse.jface.text.IRegion;
import org.eclipse.jface.text.Position;
import org.eclipse.jface.text.source.Annotation;
import org.eclipse.jface.text.source.IAnnotationModel;
import org.eclipse.jface.text.source.IAnnotationPresentation;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Canvas;

/** One line of the last profile, as a bar in the editor's ruler: the redder, the costlier. */
public final class Heat extends Annotation implements IAnnotationPresentation {
  private static volatile List<JsonObject> profile = List.of();

  /** From 0 to 1, beside the costliest line. */
  private final double heat;

  private Heat(JsonObject line, double hottest) {
    super(
        Plugin.ID + ".heat",
        false,
        String.format(
            Locale.ROOT,
            "%,d executions (counted), %.1f%% of the cost (modelled)",
            line.get("executions").getAsBigInteger(),
            100 * share(line)));
    heat = hottest > 0 ? share(line) / hottest : 0;
  }

  /** Takes the {@code lines} of a profile. None clears the rulers. */
  public static void set(List<JsonObject> lines) {
    profile = lines;
    Plugin.documents().all().forEach(Heat::show);
  }

  public static void show(Source source) {
    Plugin.onUi(() -> {
      if (Plugin.documents().all().contains(source)) {
        annotate(source, profile);
      }
    });
  }

  private static void annotate(Source source, List<JsonObject> lines) {
    IAnnotationModel model = source.clearAnnotations(Heat.class);
    double hottest = lines.stream().mapToDouble(Heat::share).max().orElse(0);
    for (JsonObject line : lines) {
      if (Markers.fileOf(line).equals(source.path())) {
        IRegion text = source.region(Places.wholeLine(line.get("line").getAsInt() - 1));
        model.addAnnotation(
            new Heat(line, hottest), new Position(text.getOffset(), text.getLength()));
      }
    }
  }

  private static double share(JsonObject line) {
    return line.get("share").getAsDouble();
  }

  @Override
  public void paint(GC gc, Canvas canvas, Rectangle bounds) {
    gc.setBackground(new Color(240, (int) (200 - 165 * heat), (int) (90 - 70 * heat)));
    int width = Math.max(3, (int) Math.round(bounds.width * heat));
    // The bounds include the lenses above a kernel's first line.
    int height = Math.min(bounds.height, gc.getFontMetrics().getHeight() + 2);
    gc.fillRectangle(bounds.x, bounds.y + bounds.height - height, width, height);
  }

  @Override
  public int getLayer() {
    return DEFAULT_LAYER;
  }
}
