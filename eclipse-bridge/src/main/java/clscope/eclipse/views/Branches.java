package clscope.eclipse.views;

import java.util.List;
import java.util.function.Function;
import org.eclipse.jface.viewers.ITreeContentProvider;

/** The content of a tree whose input is a list of roots. Null children mean none. */
public record Branches<T>(Class<T> type, Function<T, List<T>> children)
    implements ITreeContentProvider {
  @Override
  public Object[] getElements(Object roots) {
    return ((List<?>) roots).toArray();
  }

  @Override
  public Object[] getChildren(Object parent) {
    List<T> found = children.apply(type.cast(parent));
    return found == null ? new Object[0] : found.toArray();
  }

  @Override
  public boolean hasChildren(Object parent) {
    return getChildren(parent).length > 0;
  }

  @Override
  public Object getParent(Object child) {
    return null;
  }
}
