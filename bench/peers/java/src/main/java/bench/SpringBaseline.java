package bench;

import java.io.IOException;
import java.util.Date;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.kafka.annotation.*;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.retrytopic.DltStrategy;
import org.springframework.scheduling.annotation.EnableScheduling;

/** The usual design: one blocking listener thread per partition, and retry topics at 5 s, 30 s and 3 min. */
@SpringBootApplication
@EnableScheduling
public class SpringBaseline {
  private final Store store = new Store();
  private final Http http = new Http();
  private final KafkaTemplate<String, String> kafka;

  SpringBaseline(KafkaTemplate<String, String> kafka) {
    this.kafka = kafka;
  }

  @RetryableTopic(attempts = "" + Store.MAX_ATTEMPTS, backOff = @BackOff(delay = 5000, multiplier = 6, maxDelay = 180_000),
      numPartitions = "${PARTITIONS}", concurrency = "6", dltStrategy = DltStrategy.NO_DLT)
  @KafkaListener(topics = "${PREFIX}.requested", groupId = "${PREFIX}", concurrency = "${PARTITIONS}")
  public void deliver(String value) throws Exception {
    var callback = Callback.parse(value);
    var state = store.find(List.of(callback.id())).getFirst();
    if (state.finished()) return;
    var at = new Date();
    int code = http.post(callback);
    store.write(List.of(Store.attempt(callback, state, at, code)));
    var status = state.statusAfter(code);
    if (status.equals("pending")) throw new IOException("status " + code);
    kafka.send(System.getenv("PREFIX") + ".outcome", callback.id(), callback.outcome(status)).get();
  }

  public static void main(String[] args) {
    SpringApplication.run(SpringBaseline.class, args);
  }
}
