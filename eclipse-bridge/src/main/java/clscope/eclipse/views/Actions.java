package clscope.eclipse.views;

import org.eclipse.jface.action.Action;

/** For the menus and toolbars of views. */
final class Actions {
  private Actions() {}

  static Action of(String label, Runnable effect) {
    return new Action(label) {
      @Override
      public void run() {
        effect.run();
      }
    };
  }
}
