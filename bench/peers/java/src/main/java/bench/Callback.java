package bench;

import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

record Callback(String id, String tenant, String url, JsonNode body) {
  private static final JsonMapper JSON = new JsonMapper();

  static Callback parse(String json) {
    return JSON.readValue(json, Callback.class);
  }

  String outcome(String status) {
    return JSON.writeValueAsString(Map.of("id", id, "tenant", tenant, "status", status));
  }
}
