package clscope.eclipse;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.OperationCanceledException;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;

/** Something that the user asked for. It can be cancelled, and its failure goes to the Console. */
public final class Work extends Job {
  /** What the job does. */
  public interface Task {
    void run(IProgressMonitor monitor) throws Failure, CoreException;
  }

  private final Task task;

  private Work(String title, Task task) {
    super(title);
    this.task = task;
  }

  public static Job start(String title, Task task) {
    Work work = new Work(title, task);
    work.schedule();
    return work;
  }

  public static void stopAll() {
    getJobManager().cancel(Plugin.ID);
  }

  @Override
  public boolean belongsTo(Object family) {
    return Plugin.ID.equals(family);
  }

  @Override
  protected IStatus run(IProgressMonitor monitor) {
    monitor.beginTask(getName(), IProgressMonitor.UNKNOWN);
    try {
      task.run(monitor);
    } catch (OperationCanceledException e) {
      return Status.CANCEL_STATUS;
    } catch (Failure | CoreException | RuntimeException e) {
      Console.show(Failure.of(getName(), e));
    }
    return Status.OK_STATUS;
  }
}
