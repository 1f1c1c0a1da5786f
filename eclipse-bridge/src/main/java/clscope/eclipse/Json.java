package clscope.eclipse;

import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.List;

/** The server's messages stay JSON here, since most are only passed on. */
public final class Json {
  private static final Gson GSON = new Gson();

  private Json() {}

  /** Takes names and values in turn. A value that is null or the empty string is left out. */
  public static JsonObject of(Object... fields) {
    return with(new JsonObject(), fields);
  }

  /** A copy of the object, with more fields. */
  public static JsonObject with(JsonObject object, Object... fields) {
    JsonObject copy = object.deepCopy();
    for (int i = 0; i < fields.length; i += 2) {
      Object value = fields[i + 1];
      if (value != null && !"".equals(value)) {
        copy.add((String) fields[i], value instanceof JsonElement e ? e : GSON.toJsonTree(value));
      }
    }
    return copy;
  }

  /** A string without its quotes, any other value as JSON, and nothing if it is absent. */
  public static String text(JsonObject object, String name) {
    JsonElement value = object.get(name);
    if (value == null || value.isJsonNull()) {
      return "";
    }
    return value.isJsonPrimitive() ? value.getAsString() : value.toString();
  }

  public static JsonObject object(JsonObject object, String name) {
    return object.get(name) instanceof JsonObject found ? found : new JsonObject();
  }

  public static List<JsonObject> objects(JsonObject object, String name) {
    return object.has(name)
        ? object.getAsJsonArray(name).asList().stream().map(JsonElement::getAsJsonObject).toList()
        : List.of();
  }
}
