package bench;

import com.mongodb.ConnectionString;
import com.mongodb.WriteConcern;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.*;
import java.util.*;
import org.bson.Document;

/** One document per callback, with the same shape and indexes as floor.ts. */
final class Store {
  /** What is stored about a callback before an attempt. */
  record State(String status, int attempts) {
    static final State NEW = new State("pending", 0);

    boolean finished() {
      return !status.equals("pending");
    }

    String statusAfter(int code) {
      return code / 100 == 2 ? "delivered" : attempts + 1 < MAX_ATTEMPTS ? "pending" : "failed";
    }
  }

  static final int MAX_ATTEMPTS = 4;
  private final MongoCollection<Document> callbacks;

  Store() {
    var url = new ConnectionString(System.getenv("MONGO_URL"));
    callbacks = MongoClients.create(url).getDatabase(url.getDatabase())
        .getCollection("callbacks").withWriteConcern(WriteConcern.MAJORITY);
    callbacks.createIndex(new Document("tenant", 1).append("createdAt", -1));
    callbacks.createIndex(new Document("status", 1).append("createdAt", -1));
    callbacks.createIndex(new Document("createdAt", 1));
  }

  /** Returns one state for each id, in order. */
  List<State> find(List<String> ids) {
    var found = new HashMap<String, State>();
    for (var d : callbacks.find(Filters.in("_id", ids)).projection(Projections.include("status", "attempts"))) {
      found.put(d.getString("_id"), new State(d.getString("status"), d.getList("attempts", Document.class).size()));
    }
    return ids.stream().map(id -> found.getOrDefault(id, State.NEW)).toList();
  }

  void write(List<WriteModel<Document>> writes) {
    callbacks.bulkWrite(writes, new BulkWriteOptions().ordered(false));
  }

  /** The single write that records an attempt: an insert for the first, an update for a retry. */
  static WriteModel<Document> attempt(Callback c, State before, Date at, int code) {
    var attempt = new Document("at", at).append("code", code).append("ms", System.currentTimeMillis() - at.getTime());
    var status = before.statusAfter(code);
    if (before.attempts() > 0) {
      return new UpdateOneModel<>(Filters.eq(c.id()), Updates.combine(Updates.set("status", status), Updates.push("attempts", attempt)));
    }
    return new InsertOneModel<>(new Document("_id", c.id()).append("tenant", c.tenant()).append("url", c.url())
        .append("body", c.body().toString()).append("status", status).append("createdAt", new Date()).append("attempts", List.of(attempt)));
  }
}
