package clscope.eclipse;

import com.google.gson.JsonObject;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.OperationCanceledException;

/**
 * Starts the server when it is first needed, and again when it dies. Any thread may call it. All
 * writing happens on a thread of its own, so a server that has stopped reading freezes nothing.
 */
public final class Server {
  /** After this many deaths only a command from the user starts it again. */
  private static final int MAX_DEATHS = 3;

  private final ScheduledThreadPoolExecutor writer =
      new ScheduledThreadPoolExecutor(
          1, task -> new Thread(task, "clscope"), new ThreadPoolExecutor.DiscardPolicy());
  private final Map<String, IProgressMonitor> monitors = new ConcurrentHashMap<>();
  private final Map<CompletableFuture<?>, Connection> pending = new ConcurrentHashMap<>();
  private volatile Connection connection;
  private Failure givenUp;
  private int deaths;

  /** Sends a request, after the edits that were made before it. The future can be cancelled. */
  public <T> CompletableFuture<T> ask(Function<Connection, CompletableFuture<T>> request) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    writer.execute(() -> send(request, answer));
    return answer;
  }

  /** Sends {@code opencl/COMMAND} and waits for it. Not for the UI thread. */
  public JsonObject call(String command, JsonObject params, IProgressMonitor monitor)
      throws Failure {
    String token = UUID.randomUUID().toString();
    JsonObject watched = Json.with(params, "workDoneToken", token);
    monitors.put(token, monitor);
    try {
      return (JsonObject) await(server -> server.request("opencl/" + command, watched), monitor);
    } finally {
      monitors.remove(token);
    }
  }

  /** Sends what the user asked for, and waits for it. Not for the UI thread. */
  public <T> T await(Function<Connection, CompletableFuture<T>> request, IProgressMonitor monitor)
      throws Failure {
    writer.execute(this::forgive);
    CompletableFuture<T> answer = ask(request);
    while (!monitor.isCanceled() && !writer.isShutdown()) {
      try {
        return answer.get(50, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillWorking) {
        continue;
      } catch (ExecutionException e) {
        throw Failure.of("ask the server", e.getCause());
      } catch (InterruptedException | CancellationException e) {
        break;
      }
    }
    answer.cancel(false);
    throw new OperationCanceledException();
  }

  /** Tells the server of edits, waiting a moment so that a burst of them goes as one. */
  void synchronizeSoon() {
    writer.schedule(
        () -> {
          if (connection != null || !Plugin.documents().all().isEmpty()) {
            send(server -> CompletableFuture.completedFuture(null), new CompletableFuture<>());
          }
        },
        10,
        TimeUnit.MILLISECONDS);
  }

  void restart() {
    end();
    writer.execute(this::forgive);
    synchronizeSoon();
  }

  void close() {
    writer.shutdownNow();
    end();
  }

  private void end() {
    Connection old = connection;
    connection = null;
    if (old != null) {
      old.end();
    }
  }

  private void forgive() {
    givenUp = null;
    deaths = 0;
  }

  private <T> void send(
      Function<Connection, CompletableFuture<T>> request, CompletableFuture<T> answer) {
    try {
      if (answer.isDone()) {
        return;
      }
      Connection current = connected();
      pending.put(answer, current);
      answer.whenComplete((value, error) -> pending.remove(answer));
      current.synchronize();
      CompletableFuture<T> reply = request.apply(current);
      answer.whenCompleteAsync(
          (value, error) -> {
            if (answer.isCancelled() && !reply.isDone()) {
              reply.cancel(false);
            }
          },
          writer);
      reply.whenComplete((value, error) -> {
        if (error == null) {
          answer.complete(value);
        } else if (!Client.isBrokenPipe(error)) {
          // A broken pipe is left to `died`, which knows more.
          answer.completeExceptionally(error);
        }
      });
    } catch (Failure | RuntimeException e) {
      answer.completeExceptionally(e);
    }
  }

  private Connection connected() throws Failure {
    Connection current = connection;
    if (current != null) {
      return current;
    }
    if (givenUp != null) {
      throw givenUp;
    }
    try {
      String program = Plugin.get().getPreferenceStore().getString(Plugin.SERVER_PATH);
      Connection started = new Connection(program, new Client(monitors));
      connection = started;
      started.initialize();
      started.death().thenAcceptAsync(failure -> died(started, failure), writer);
      return started;
    } catch (Failure failure) {
      connection = null;
      givenUp = failure;
      announce(failure);
      throw failure;
    }
  }

  private void died(Connection dead, Failure failure) {
    if (connection == dead) {
      connection = null;
      givenUp = ++deaths < MAX_DEATHS ? null : failure;
      announce(failure);
      synchronizeSoon();
    }
    pending.forEach((answer, sentTo) -> {
      if (sentTo == dead) {
        answer.completeExceptionally(failure);
      }
    });
  }

  /** A command that is waiting shows the failure itself. */
  private void announce(Failure failure) {
    if (monitors.isEmpty()) {
      Console.show(failure);
    }
  }
}
