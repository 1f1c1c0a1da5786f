package clscope.eclipse.editor;

import clscope.eclipse.Documents;
import clscope.eclipse.Places;
import org.eclipse.core.expressions.PropertyTester;

/** Tests an editor's input by name, which unlike Eclipse's tests works outside the workspace. */
public final class SourceTester extends PropertyTester {
  static boolean isSource(Object input) {
    return Documents.isSource(nameOf(input));
  }

  @Override
  public boolean test(Object input, String property, Object[] args, Object expected) {
    return property.equals("isSource") ? isSource(input) : Documents.isRunFile(nameOf(input));
  }

  private static String nameOf(Object input) {
    return Places.behind(input).map(path -> String.valueOf(path.getFileName())).orElse("");
  }
}
