package clscope.eclipse.editor;

import clscope.eclipse.Connection;
import clscope.eclipse.Plugin;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.eclipse.lsp4j.MarkupContent;
import org.eclipse.lsp4j.jsonrpc.messages.Either;

/** For hovers and completions, which Eclipse computes on threads that may wait. */
final class Answers {
  private Answers() {}

  /** Empty on a failure: that of a missing or dead server is in the Console already. */
  static <T> Optional<T> to(Function<Connection, CompletableFuture<T>> request) {
    return Optional.ofNullable(
        Plugin.server()
            .ask(request)
            .orTimeout(1, TimeUnit.MINUTES)
            .exceptionally(error -> null)
            .join());
  }

  static String text(Either<?, MarkupContent> content) {
    if (content == null) {
      return "";
    }
    return content.isRight() ? content.getRight().getValue() : content.getLeft().toString();
  }
}
